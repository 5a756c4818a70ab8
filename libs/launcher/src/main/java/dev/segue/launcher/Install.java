package dev.segue.launcher;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Notice;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.launcher.engine.Engines;
import dev.segue.launcher.engine.Workshop;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Segue's programs, each at {@code lib/NAME/segue-NAME.jar} beside the jars that it needs, and where they run.
 *
 * @param extraEnvironment variables that they get beside this process's own
 */
record Install(Path root, Map<String, String> extraEnvironment) {
    static Install current() {
        return new Install(defaultRoot(), Map.of());
    }

    /** The folder that the {@code segue.install} property names, or else the one that this code runs from. */
    static Path defaultRoot() {
        String named = System.getProperty("segue.install");
        if (named != null) {
            return Path.of(named).toAbsolutePath().normalize();
        }
        try {
            Path jar = Path.of(Install.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return jar.resolve("../../..").normalize();
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw new DeploymentException("Cannot tell where Segue is installed. Set -Dsegue.install=FOLDER.", e);
        }
    }

    /** This install with whatever library the stage needs, which may mean a build of several minutes. */
    Install providing(StagePlan stage, Consumer<Notice.Progress> progress, BooleanSupplier abandoned) {
        Map<String, String> variables = new HashMap<>(extraEnvironment);
        variables.putAll(Engines.provide(stage.backend(), new Workshop(environment(), progress, abandoned)));
        return new Install(root, variables);
    }

    boolean has(Service service) {
        return Files.isRegularFile(path(service));
    }

    /** By its real path, so that every way of naming the install leads to the same caches. */
    Path jar(Service service) {
        try {
            return path(service).toRealPath();
        } catch (IOException e) {
            throw new DeploymentException(
                    path(service) + " does not exist. Build it with `./mvnw package -DskipTests`, or set"
                            + " -Dsegue.install to the folder that holds lib/. A stage that runs elsewhere needs an endpoint.",
                    e);
        }
    }

    /** All the variables that a service sees. */
    Map<String, String> environment() {
        Map<String, String> all = new HashMap<>(System.getenv());
        all.putAll(extraEnvironment);
        return all;
    }

    /** Empty if it is not set. */
    String variable(String name) {
        return environment().getOrDefault(name, "").strip();
    }

    private Path path(Service service) {
        return root.resolve("lib").resolve(service.program()).resolve("segue-" + service.program() + ".jar");
    }
}
