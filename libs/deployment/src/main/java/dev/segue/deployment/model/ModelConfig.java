package dev.segue.deployment.model;

import dev.segue.models.Checkpoint;
import dev.segue.models.ModelException;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** A checkpoint's config.json, or one section of it. */
public record ModelConfig(String source, JsonNode json) {
    /** Above any real dimension, and low enough that a product of three cannot overflow. */
    private static final long MAX_DIMENSION = 1 << 20;

    public static ModelConfig of(Checkpoint checkpoint) {
        return new ModelConfig(checkpoint.source().toString(), checkpoint.config());
    }

    String modelType() {
        return json.path("model_type").asString("unknown");
    }

    public void requireType(String supported, String... modelTypes) {
        if (!List.of(modelTypes).contains(modelType())) {
            throw ModelException.unsupportedArchitecture(source, modelType(), supported);
        }
    }

    /** The named section, or this if there is none: a text-only model has no {@code text_config}. */
    public ModelConfig section(String key) {
        return json.path(key).isObject() ? new ModelConfig(source, json.path(key)) : this;
    }

    boolean has(String key) {
        return json.hasNonNull(key);
    }

    boolean flag(String key, boolean fallback) {
        return json.path(key).asBoolean(fallback);
    }

    /** Transformers leaves a value out of the file when it is the architecture's default. */
    public long size(String key, long fallback) {
        long size = has(key) ? json.path(key).asLong(0) : fallback;
        if (size < 1 || size > MAX_DIMENSION) {
            throw ModelException.invalid("config.json of " + source + " has no usable " + key + ".");
        }
        return size;
    }
}
