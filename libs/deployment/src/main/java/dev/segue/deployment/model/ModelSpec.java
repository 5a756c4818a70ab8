package dev.segue.deployment.model;

import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Value;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The model that a backend loads.
 *
 * @param source a hub name, which {@code :QUANT} narrows and {@code @revision} pins, or the absolute path of a folder or file
 * @param artifactSha256 from a source file's name to the SHA-256 that it must have
 */
public record ModelSpec(String source, Map<String, String> artifactSha256) {
    /** The default of both the vision stage and the thinker, which must be one model. */
    public static final String DEFAULT_VLM = "HuggingFaceTB/SmolVLM-500M-Instruct";

    public ModelSpec {
        artifactSha256 = Map.copyOf(artifactSha256);
    }

    public static ModelSpec of(String source) {
        return new ModelSpec(source, Map.of());
    }

    /** Reads {@code model} and {@code artifact_sha256}. */
    public static ModelSpec read(Section settings) {
        return new ModelSpec(
                source(settings.require("model"), "\\w[\\w.-]*/\\w[\\w.-]*(:[\\w.-]+)?", ".gguf"), pins(settings));
    }

    public static ModelSpec read(Section settings, String fallback) {
        return settings.find("model").isPresent() ? read(settings) : new ModelSpec(fallback, pins(settings));
    }

    /** An absolute path, or a name in this model's repository; null for the one beside the model. */
    public @Nullable String readMmproj(Section settings) {
        return settings.find("mmproj")
                .map(file -> {
                    boolean inRepository =
                            !source.startsWith("/") && !file.word().contains("/") && !file.existsBesideFile();
                    return inRepository ? file.word() : file.path().toString();
                })
                .orElse(null);
    }

    public static Map<String, String> pins(Section settings) {
        return Map.copyOf(settings.map("artifact_sha256", Value::sha256));
    }

    /** A name on the hub if it looks like one and nothing beside the file is called that; otherwise a path. */
    public static String source(Value value, String hubName, String fileSuffix) {
        String word = value.word();
        if (word.matches("(?i)[a-z]+://.*")) {
            throw value.mustBe("a name on the hub or a local path");
        }
        boolean onHub = word.matches("(?U)" + hubName + "(@[\\w./-]+)?")
                && !word.toLowerCase(Locale.ROOT).endsWith(fileSuffix)
                && !value.existsBesideFile();
        return onHub ? word : value.path().toString();
    }
}
