package dev.segue.deployment.backend;

import dev.segue.deployment.StageRole;

/**
 * The vision tower and connector of an Idefics3 checkpoint, such as SmolVLM, on ONNX Runtime.
 *
 * @param maxTiles the most tiles for one picture, beside its whole view
 * @param maxPixels the largest picture that is decoded
 * @param cacheBytes the bound on cached embeddings
 */
public record Idefics3Backend(ModelSpec model, String device, int maxTiles, long maxPixels, long cacheBytes)
        implements OnnxBackend {
    public static final String NAME = "onnx.idefics3.v1";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public StageRole role() {
        return StageRole.VISION;
    }
}
