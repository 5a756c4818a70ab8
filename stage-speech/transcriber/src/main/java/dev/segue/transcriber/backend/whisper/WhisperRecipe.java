package dev.segue.transcriber.backend.whisper;

import dev.segue.models.Checkpoint;
import dev.segue.models.Progress;
import dev.segue.models.Recipe;
import dev.segue.models.Safetensors;
import dev.segue.models.onnx.Layers;
import dev.segue.models.onnx.Precision;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Turns a Whisper checkpoint in transformers' layout into the files that {@link WhisperModel} loads. */
final class WhisperRecipe {
    static final String ENCODER = "encoder.onnx";
    static final String DECODER = "decoder.onnx";
    static final String SHARED_DECODER = "shared-decoder.onnx";
    static final String PADDING = "padding.json";
    static final String EMBEDDINGS = "embeddings.f16";
    static final String VOCABULARY = "vocabulary.bin";

    static final String ALIGNMENT_HEADS = "alignment-heads.json";

    private static final int VERSION = 4 + Layers.INT8_VERSION;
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

        Files.writeString(
                folder.resolve(ALIGNMENT_HEADS),
                alignmentHeads(checkpoint, config).toString());
        String label = "Preparing " + checkpoint.source().shortName();
        try (Safetensors weights = checkpoint.weights()) {
            WhisperGraphs graphs = new WhisperGraphs(config, weights, precision);
            progress.report(label, 1, STEPS);
            graphs.writeEncoder(folder.resolve(ENCODER));
            try (Encoder encoder = new Encoder(
                    folder.resolve(ENCODER), config, Runtime.getRuntime().availableProcessors(), "cpu")) {
                Files.writeString(
                        folder.resolve(PADDING), encoder.padding().toJson().toString());
            }
            progress.report(label, 2, STEPS);
            var decoders =
                    new WhisperGraphs(config, weights, precision == Precision.INT8 ? Precision.INT8_ALONE : precision);
            DecoderGraph.write(decoders, 1, folder.resolve(DECODER));
            DecoderGraph.write(decoders, Rota.LANES, folder.resolve(SHARED_DECODER));
            progress.report(label, 3, STEPS);
            Embeddings.write(config, weights, folder.resolve(EMBEDDINGS));
            progress.report(label, STEPS, STEPS);
        }
    }

    /** Pairs of a layer and a head. For a checkpoint that names none, or those of a larger model, the upper layers' all. */
    private static JsonNode alignmentHeads(Checkpoint checkpoint, WhisperConfig config) {
        JsonNode named = checkpoint.has("generation_config.json")
                ? checkpoint.json("generation_config.json").path("alignment_heads")
                : JsonNodeFactory.instance.missingNode();
        if (!named.isEmpty()
                && named.valueStream()
                        .allMatch(pair -> pair.path(0).asInt() < config.decoderLayers()
                                && pair.path(1).asInt() < config.decoderHeads())) {
            return named;
        }
        ArrayNode upper = JsonNodeFactory.instance.arrayNode();
        for (int layer = config.decoderLayers() / 2; layer < config.decoderLayers(); layer++) {
            for (int head = 0; head < config.decoderHeads(); head++) {
                upper.addArray().add(layer).add(head);
            }
        }
        return upper;
    }
}
