package dev.segue.deployment.backend;

import java.util.Map;

/**
 * The model that a backend loads.
 *
 * @param source a hub name, which {@code :QUANT} narrows and {@code @revision} pins, or the absolute path of a folder or file
 * @param artifactSha256 from a source file's name to the SHA-256 that it must have
 */
public record ModelSpec(String source, Map<String, String> artifactSha256) {
    public ModelSpec {
        artifactSha256 = Map.copyOf(artifactSha256);
    }

    public static ModelSpec of(String source) {
        return new ModelSpec(source, Map.of());
    }
}
