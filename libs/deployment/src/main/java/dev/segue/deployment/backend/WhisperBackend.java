package dev.segue.deployment.backend;

import dev.segue.deployment.StageRole;

/**
 * A Whisper checkpoint on ONNX Runtime.
 */
public record WhisperBackend(ModelSpec model, String device) implements OnnxBackend {
    public static final String NAME = "onnx.whisper.v1";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public StageRole role() {
        return StageRole.TRANSCRIBER;
    }
}
