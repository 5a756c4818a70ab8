package dev.segue.transcriber.backend.whisper;

import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.TapeWarmUp;
import dev.segue.transcriber.backend.whisper.Acoustics.Decoder;
import java.util.List;
import java.util.Optional;

/** Takes each path once before the stage is ready, so that the first caller does not wait for libraries or the JIT. */
final class WhisperWarmUp {

    /** A second's window starts the thread pools and touches every weight, at a tenth of a real window's cost. */
    private static final int POSITIONS = 50;

    private WhisperWarmUp() {}

    /** Runs both graphs, and a few steps of the search. */
    static void recognition(Acoustics acoustics, WhisperConfig config, WhisperVocabulary vocabulary) {
        try (Decoder decoder =
                acoustics.listen(TapeWarmUp.syllables(Excerpt.SAMPLE_RATE_HZ), POSITIONS, new RunControl())) {
            new GreedySearch(config, vocabulary).run(decoder, new Hints(Optional.empty(), List.of(), false), 0, true);
        }
    }
}
