package dev.segue.deployment.backend;

import dev.segue.deployment.StageRole;
import java.util.List;
import java.util.Map;

/**
 * Piper voices on ONNX Runtime.
 *
 * @param voices each a name such as {@code en_US-ljspeech-medium}, which {@code name@revision} pins, or the absolute path
 *     of a voice's .onnx file; the first is the default
 * @param artifactSha256 from a source file's name to the SHA-256 that it must have
 */
public record PiperBackend(List<String> voices, Map<String, String> artifactSha256, String device)
        implements OnnxBackend {
    public static final String NAME = "onnx.piper.v1";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public StageRole role() {
        return StageRole.TALKER;
    }
}
