package dev.segue.transcriber.backend.whisper;

import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.backend.whisper.Acoustics.Decoder;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Transcribes one excerpt in the shortest window that serves.
 *
 * <p>Whisper was trained on 30 s windows, and its encoder's cost follows the window, not the speech. It copes with a
 * shorter one nearly always; when it does not, it loops or loses confidence, and the full window is run instead.
 */
final class Recogniser {
    private static final int POSITIONS_PER_S = Excerpt.SAMPLE_RATE_HZ / WhisperModel.SAMPLES_PER_POSITION;

    /** With 2 s of silence after the speech and no least window, whisper-base made seven times the errors. */
    private static final int PADDING_S = 3;

    /** whisper-base, 512 wide, is sound from 10 s. whisper-tiny loops there and is sound from 15 s. */
    private static final int BASE_WIDTH = 512;

    private static final int MIN_WINDOW_S = 10;
    private static final int TINY_MIN_WINDOW_S = 15;

    private final Acoustics acoustics;
    private final WhisperConfig config;
    private final GreedySearch search;
    private final Languages languages;
    private final AtomicLong windows = new AtomicLong();
    private final AtomicLong fallbacks = new AtomicLong();

    Recogniser(Acoustics acoustics, WhisperConfig config, WhisperVocabulary vocabulary) {
        this.acoustics = acoustics;
        this.config = config;
        this.search = new GreedySearch(config, vocabulary);
        this.languages = new Languages(vocabulary);
    }

    /** For a compute thread. */
    Heard recognise(Excerpt excerpt, Hints hints, RunControl control) {
        int least = (config.width() < BASE_WIDTH ? TINY_MIN_WINDOW_S : MIN_WINDOW_S) * POSITIONS_PER_S;
        int shortWindow = Math.max(least, WhisperModel.positions(excerpt) + PADDING_S * POSITIONS_PER_S);
        if (shortWindow < config.audioPositions()) {
            Heard heard = attempt(excerpt, hints, shortWindow, control);
            if (!(heard instanceof Hypothesis quick) || quick.confident() || (!excerpt.voiced() && quick.silent())) {
                return heard;
            }
            if (hints.hasty()) {
                return new Hypothesis(List.of(), true, quick.language(), quick.avgLogprob(), quick.noSpeechProb());
            }
            fallbacks.incrementAndGet();
        }
        return attempt(excerpt, hints, config.audioPositions(), control);
    }

    /** How often the encoder has run. */
    long windows() {
        return windows.get();
    }

    /** How often a short window had to be done again in full. */
    long fallbacks() {
        return fallbacks.get();
    }

    private Heard attempt(Excerpt excerpt, Hints hints, int positions, RunControl control) {
        windows.incrementAndGet();
        try (Decoder decoder = acoustics.listen(excerpt.samples(), positions, control)) {
            OptionalInt change = hints.language().isPresent()
                    ? OptionalInt.empty()
                    : languages.change(decoder, Utterances.of(excerpt), hints.soFar());
            if (change.isPresent()) {
                return new Heard.TwoLanguages(change.getAsInt());
            }
            Hypothesis written =
                    search.run(decoder, hints, WhisperModel.positions(excerpt), positions < config.audioPositions());
            return hints.wordTimes() ? search.time(written, decoder, hints, WhisperModel.positions(excerpt)) : written;
        }
    }
}
