package dev.segue.transcriber.backend.whisper;

import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.backend.whisper.Acoustics.Decoder;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;

/** Transcribes one excerpt, in one pass. */
final class Recogniser {
    /** The half second after the speech still depends on it, so it is not left to the {@link Padding}. */
    static final int MARGIN_POSITIONS = 25;

    private final Acoustics acoustics;
    private final WhisperConfig config;
    private final GreedySearch search;
    private final Languages languages;
    private final AtomicLong windows = new AtomicLong();

    Recogniser(Acoustics acoustics, WhisperConfig config, WhisperVocabulary vocabulary) {
        this.acoustics = acoustics;
        this.config = config;
        this.search = new GreedySearch(config, vocabulary);
        this.languages = new Languages(vocabulary);
    }

    /** For a compute thread. */
    Heard recognise(Excerpt excerpt, Hints hints, RunControl control) {
        windows.incrementAndGet();
        int positions = WhisperModel.positions(excerpt);
        try (Decoder decoder = acoustics.listen(
                excerpt.samples(), Math.min(positions + MARGIN_POSITIONS, config.audioPositions()), control)) {
            OptionalInt change = hints.language().isPresent()
                    ? OptionalInt.empty()
                    : languages.change(decoder, Utterances.of(excerpt), hints.soFar());
            if (change.isPresent()) {
                return new Heard.TwoLanguages(change.getAsInt());
            }
            Hypothesis written = search.run(decoder, hints, positions);

            return hints.wordTimes() ? search.time(written, decoder, hints, positions) : written;
        }
    }

    /** How often the encoder has run. */
    long windows() {
        return windows.get();
    }
}
