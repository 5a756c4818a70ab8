package dev.segue.transcriber.backend.whisper;

import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.backend.whisper.Acoustics.Decoder;
import java.util.List;
import java.util.Optional;

/** Takes each path once before the stage is ready, so that the first caller does not wait for libraries or the JIT. */
final class WhisperWarmUp {

    private WhisperWarmUp() {}

    /** Runs both graphs, and a few steps of the search. */
    static void recognition(Acoustics acoustics, WhisperConfig config, WhisperVocabulary vocabulary) {
        try (Decoder decoder = acoustics.listen(Padding.probe(), 0, new RunControl())) {
            new GreedySearch(config, vocabulary).run(decoder, new Hints(Optional.empty(), List.of(), false), 0);
        }
    }
}
