package dev.segue.deployment.backend;

import dev.segue.deployment.FilterPlan;
import dev.segue.deployment.StageRole;
import java.util.Optional;
import java.util.OptionalInt;

/** The engine behind a stage, with its own settings. The backend decides the stage's role. */
public sealed interface Backend
        permits OnnxBackend,
                MtmdBackend,
                PixelsBackend,
                LlamaBackend,
                LibllamaBackend,
                LlamaServerBackend,
                OpenAiBackend,
                FilterBackend {
    /** As written in deploy.yaml. */
    String name();

    StageRole role();

    /** The CUDA device on which the stage's own process computes, if it does. */
    default OptionalInt gpu() {
        return OptionalInt.empty();
    }

    /** What a thinker puts before a conversation that has no system message; may be empty. */
    default String systemPrompt() {
        return "";
    }

    /** Present if the role is {@link StageRole#FILTER}. */
    default Optional<FilterPlan> filter() {
        return Optional.empty();
    }
}
