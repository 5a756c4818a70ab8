package dev.segue.deployment.backend;

import java.util.OptionalInt;

/** A backend that runs on current llama.cpp. The launcher builds that, unless a build is named. */
public interface OnLibllama extends Backend {
    /** Enough to keep a GPU's slots filled through a burst. */
    int GPU_QUEUE_LENGTH = 256;

    LlamaLibrary library();

    @Override
    default OptionalInt gpu() {
        return DeviceName.gpu(library().device());
    }
}
