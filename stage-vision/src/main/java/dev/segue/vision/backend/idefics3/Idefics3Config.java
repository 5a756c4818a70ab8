package dev.segue.vision.backend.idefics3;

import dev.segue.models.ModelException;
import dev.segue.models.onnx.TransformerBlock.Activation;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * What a checkpoint's config.json and preprocessor_config.json say about seeing. The fall-backs are those of
 * transformers, which leaves a setting out of the file when it has its default value.
 *
 * @param viewSide the side of a view in pixels
 * @param groupSide the connector joins a square of this many patches a side into one token
 * @param embeddingWidth the width of the thinker's embeddings
 * @param tiledSide the long side to which a picture is scaled before it is tiled
 * @param tiles whether the processor cuts tiles at all
 * @param mean subtracted from each channel, on a scale of 0 to 1, before it is divided by {@code deviation}
 */
record Idefics3Config(
        int viewSide,
        int patchSide,
        int groupSide,
        int width,
        int layers,
        int heads,
        float epsilon,
        Activation activation,
        int embeddingWidth,
        int tiledSide,
        boolean tiles,
        List<Float> mean,
        List<Float> deviation) {

    static final String MODEL_FILE = "config.json";
    static final String PROCESSOR_FILE = "preprocessor_config.json";

    private static final Set<String> MODEL_TYPES = Set.of("idefics3", "smolvlm");

    /** The processor never scales a picture beyond this, whatever its config says. */
    private static final int MAX_TILED_SIDE = 4096;

    static void requireSupported(Object source, JsonNode model) {
        String type = model.path("model_type").asString("unknown");
        if (!MODEL_TYPES.contains(type)) {
            throw ModelException.unsupportedArchitecture(
                    source, type, "idefics3 and smolvlm checkpoints, such as SmolVLM");
        }
    }

    static Idefics3Config read(Object source, JsonNode model, JsonNode processor) {
        JsonNode vision = model.path("vision_config");
        int viewSide = vision.path("image_size").asInt(224);
        Idefics3Config config = new Idefics3Config(
                viewSide,
                vision.path("patch_size").asInt(32),
                model.path("scale_factor").asInt(2),
                vision.path("hidden_size").asInt(1152),
                vision.path("num_hidden_layers").asInt(12),
                vision.path("num_attention_heads").asInt(16),
                (float) vision.path("layer_norm_eps").asDouble(1e-6),
                activation(source, vision.path("hidden_act").asString("gelu_pytorch_tanh")),
                model.path("text_config").path("hidden_size").asInt(4096),
                Math.min(
                        MAX_TILED_SIDE,
                        processor.path("size").path("longest_edge").asInt(4 * viewSide)),
                processor.path("do_image_splitting").asBoolean(true),
                channels(processor.path("image_mean")),
                channels(processor.path("image_std")));
        if (!config.isCoherent()
                || processor.path("max_image_size").path("longest_edge").asInt(viewSide) != viewSide) {
            throw ModelException.invalid(
                    "The image, patch and head sizes in the config of %s do not fit each other. Check %s and %s."
                            .formatted(source, MODEL_FILE, PROCESSOR_FILE));
        }
        return config;
    }

    int patchesPerSide() {
        return viewSide / patchSide;
    }

    int patches() {
        return patchesPerSide() * patchesPerSide();
    }

    int patchValues() {
        return 3 * patchSide * patchSide;
    }

    int patchesPerToken() {
        return groupSide * groupSide;
    }

    int tokens() {
        return patches() / patchesPerToken();
    }

    private boolean isCoherent() {
        return patchSide > 0
                && groupSide > 0
                && heads > 0
                && viewSide >= patchSide
                && patchesPerSide() % groupSide == 0
                && width % heads == 0;
    }

    private static Activation activation(Object source, String name) {
        return switch (name) {
            case "gelu_pytorch_tanh", "gelu_new" -> Activation.GELU_TANH;
            case "gelu" -> Activation.GELU;
            default ->
                throw ModelException.unsupportedArchitecture(
                        source, "idefics3 with " + name, "vision towers with GELU");
        };
    }

    /** A list of three, or one number for all. */
    private static List<Float> channels(JsonNode values) {
        return List.of(0, 1, 2).stream()
                .map(channel -> (float) (values.isArray() ? values.path(channel) : values).asDouble(0.5))
                .toList();
    }
}
