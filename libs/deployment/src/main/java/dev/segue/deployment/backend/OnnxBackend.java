package dev.segue.deployment.backend;

import java.util.OptionalInt;

/** A backend that runs on ONNX Runtime. */
public sealed interface OnnxBackend extends Backend permits WhisperBackend, Idefics3Backend, PiperBackend {
    /** {@code cpu}, {@code cuda} or {@code cuda:N}. */
    String device();

    @Override
    default OptionalInt gpu() {
        return DeviceName.gpu(device());
    }
}
