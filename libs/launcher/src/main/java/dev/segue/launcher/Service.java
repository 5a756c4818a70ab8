package dev.segue.launcher;

import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.FilterBackend;
import dev.segue.deployment.backend.Idefics3Backend;
import dev.segue.deployment.backend.LibllamaBackend;
import dev.segue.deployment.backend.LlamaBackend;
import dev.segue.deployment.backend.LlamaServerBackend;
import dev.segue.deployment.backend.MtmdBackend;
import dev.segue.deployment.backend.OpenAiBackend;
import dev.segue.deployment.backend.PiperBackend;
import dev.segue.deployment.backend.PixelsBackend;
import dev.segue.deployment.backend.WhisperBackend;

/** The kinds of process in a mesh. Several share a program, but each loads its own classes and so has its own cache. */
enum Service {
    GATEWAY("gateway"),
    WHISPER("stage-transcriber"),
    PIPER("stage-talker"),
    IDEFICS3("stage-vision"),
    MTMD("stage-vision"),
    PIXELS("stage-vision"),
    LLAMA("stage-text"),
    LIBLLAMA("stage-text"),
    RELAY("stage-text");

    private final String program;

    Service(String program) {
        this.program = program;
    }

    static Service running(Backend backend) {
        return switch (backend) {
            case WhisperBackend _ -> WHISPER;
            case PiperBackend _ -> PIPER;
            case Idefics3Backend _ -> IDEFICS3;
            case PixelsBackend _ -> PIXELS;
            case MtmdBackend _ -> MTMD;
            case LlamaBackend _ -> LLAMA;
            case LibllamaBackend _ -> LIBLLAMA;
            case LlamaServerBackend _, OpenAiBackend _ -> RELAY;
            case FilterBackend _ -> throw new IllegalArgumentException("Segue does not run filters.");
        };
    }

    String program() {
        return program;
    }
}
