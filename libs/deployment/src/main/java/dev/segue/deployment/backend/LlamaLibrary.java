package dev.segue.deployment.backend;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Value;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The build of current llama.cpp that a stage runs on.
 *
 * @param device {@code cpu}, {@code cuda} or {@code cuda:N}
 * @param stated the folder that {@code library} names, if it names one
 */
public record LlamaLibrary(String device, @Nullable Path stated) {
    /** Stands in for {@code library}. An image sets it, and the launcher does for the build that it has made. */
    public static final String VARIABLE = "SEGUE_LLAMA_LIBRARY";

    public static LlamaLibrary read(Section settings) {
        return new LlamaLibrary(
                DeviceName.read(settings),
                settings.find("library").map(Value::path).orElse(null));
    }

    public boolean onGpu() {
        return !device.equals(DeviceName.CPU);
    }

    /** Empty if the library is yet to be built. */
    public Optional<Path> folder(Map<String, String> environment) {
        return Optional.ofNullable(stated)
                .or(() -> Optional.ofNullable(environment.get(VARIABLE))
                        .filter(folder -> !folder.isBlank())
                        .map(Path::of))
                .map(Path::toAbsolutePath);
    }

    /** For the stage's own process. */
    public Path requireFolder() {
        return folder(System.getenv())
                .orElseThrow(
                        () -> new DeploymentException(
                                "No build of llama.cpp is named. Start the stage with `segue stage`, which makes one, or set `library`."));
    }
}
