package dev.segue.vision.backend.idefics3;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.ModelConfig;
import dev.segue.models.Checkpoint;
import dev.segue.vision.Decoding;

/** The image encoder's memory. */
final class Idefics3Sizing {
    /** ONNX Runtime's code. It maps and packs one weight at a time, so loading takes no more than running. */
    private static final long LIBRARY_BYTES = 24 * MIB;

    private Idefics3Sizing() {}

    static Footprint of(Idefics3Backend backend, Limits limits, Checkpoint checkpoint) {
        ModelConfig config = config(checkpoint);
        ModelConfig tower = config.section("vision_config");
        long width = tower.size("hidden_size", 1152);
        long feedForward = tower.size("intermediate_size", 3072);
        long viewSide = tower.size("image_size", 224);
        long patchSide = tower.size("patch_size", 32);
        long patches = (viewSide / patchSide) * (viewSide / patchSide);
        long scale = config.size("scale_factor", 2);

        // On a CPU the blocks' matrices are int8. The embeddings and the connector are always float32.
        long blocks = tower.size("num_hidden_layers", 12) * width * (4 * width + 2 * feedForward);
        long embeddings = width * (3 * patchSide * patchSide + patches);
        long connector = width * scale * scale * config.section("text_config").size("hidden_size", 4096);
        int blockValueBytes = backend.device().equals("cpu") ? Byte.BYTES : Float.BYTES;
        long canvases = (long) limits.slots() * Math.max(1, backend.maxTiles()) * viewSide * viewSide;
        return Decoding.footprint(limits, backend.maxPixels(), canvases, backend.cacheBytes())
                .plus("weights", blockValueBytes * blocks + Float.BYTES * (embeddings + connector))
                .plus("working memory", Float.BYTES * patches * (8 * width + 2 * feedForward))
                .plus("runtime", Footprint.JVM_BYTES + LIBRARY_BYTES);
    }

    static ModelConfig config(Checkpoint checkpoint) {
        ModelConfig config = ModelConfig.of(checkpoint);
        config.requireType("Idefics3 checkpoints such as SmolVLM", "idefics3", "smolvlm");
        return config;
    }
}
