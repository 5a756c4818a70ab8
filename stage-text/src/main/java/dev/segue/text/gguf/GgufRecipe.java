package dev.segue.text.gguf;

import dev.segue.models.Checkpoint;
import dev.segue.models.Progress;
import dev.segue.models.Recipe;
import dev.segue.models.Safetensors;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Prepares a checkpoint's text model: matrices as Q8_0, everything else as float32. */
final class GgufRecipe {
    static final String FILE = "model.gguf";
    static final Recipe RECIPE = new Recipe("gguf-q8", 1, GgufRecipe::write);

    private static final int BUFFER_BYTES = 1 << 18;

    private GgufRecipe() {}

    private static void write(Checkpoint checkpoint, Path folder, Progress progress) throws IOException {
        // Whatever can be refused is refused before the weights are downloaded.
        Architecture architecture = new Architecture(checkpoint.source(), checkpoint.config());
        GgufWriter header = new GgufWriter();
        architecture.describe(header);
        new TokenizerFiles(checkpoint).describe(header, architecture.vocabularySize());

        try (Safetensors tensors = checkpoint.weights();
                OutputStream out =
                        new BufferedOutputStream(Files.newOutputStream(folder.resolve(FILE)), BUFFER_BYTES)) {
            List<Weight> weights = architecture.weights(tensors);
            weights.forEach(header::declare);
            header.writeTo(out);
            String label = "Quantizing " + checkpoint.source().shortName();
            long written = 0;
            for (Weight weight : weights) {
                progress.report(label, written, header.dataBytes());
                weight.writeTo(out);
                written += weight.bytes();
            }
            progress.report(label, header.dataBytes(), header.dataBytes());
        }
    }
}
