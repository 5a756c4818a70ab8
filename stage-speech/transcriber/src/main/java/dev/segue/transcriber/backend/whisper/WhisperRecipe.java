package dev.segue.transcriber.backend.whisper;

import dev.segue.models.Checkpoint;
import dev.segue.models.Progress;
import dev.segue.models.Recipe;
import dev.segue.models.Safetensors;
import dev.segue.models.onnx.Layers;
import dev.segue.models.onnx.Precision;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** Turns a Whisper checkpoint in transformers' layout into the files that {@link WhisperModel} loads. */
final class WhisperRecipe {
    static final String ENCODER = "encoder.onnx";
    static final String DECODER = "decoder.onnx";
    static final String EMBEDDINGS = "embeddings.f16";
    static final String VOCABULARY = "vocabulary.bin";

    private static final int VERSION = 1 + Layers.INT8_VERSION;
    private static final int STEPS = 4;

    private WhisperRecipe() {}

    static Recipe forDevice(String device) {
        Precision precision = Precision.INT8.on(device);
        return new Recipe(
                "whisper-" + precision.name().toLowerCase(Locale.ROOT),
                VERSION,
                (checkpoint, folder, progress) -> prepare(checkpoint, precision, folder, progress));
    }

    private static void prepare(Checkpoint checkpoint, Precision precision, Path folder, Progress progress)
            throws IOException {
        // The small files come first, so that the wrong kind of model is refused before its weights are fetched.
        WhisperConfig config = WhisperConfig.of(checkpoint.config(), checkpoint.source());
        checkpoint.copy(WhisperConfig.FILE, folder);
        VocabularyFile.write(checkpoint, config, folder.resolve(VOCABULARY));

        String label = "Preparing " + checkpoint.source().shortName();
        try (Safetensors weights = checkpoint.weights()) {
            WhisperGraphs graphs = new WhisperGraphs(config, weights, precision);
            progress.report(label, 1, STEPS);
            graphs.writeEncoder(folder.resolve(ENCODER));
            progress.report(label, 2, STEPS);
            graphs.writeDecoder(folder.resolve(DECODER));
            progress.report(label, 3, STEPS);
            Embeddings.write(config, weights, folder.resolve(EMBEDDINGS));
            progress.report(label, STEPS, STEPS);
        }
    }
}
