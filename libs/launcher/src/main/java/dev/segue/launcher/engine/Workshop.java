package dev.segue.launcher.engine;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Executables;
import dev.segue.deployment.Notice;
import dev.segue.deployment.child.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The surroundings in which a library is got.
 *
 * @param abandoned asked several times a second; once it is true, the work stops with an exception
 */
public record Workshop(Map<String, String> environment, Consumer<Notice.Progress> progress, BooleanSupplier abandoned) {
    private static final Duration POLL = Duration.ofMillis(250);

    /** Empty if it is not set. */
    Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }

    Optional<Path> find(String program) {
        return Executables.find(program, environment);
    }

    void report(String label, long done, long total) {
        if (abandoned.getAsBoolean()) {
            throw stopped(label);
        }
        progress.accept(new Notice.Progress(done, total, label));
    }

    /** Runs a program to its end. Its output goes to {@code onLine}, and into the message if it fails. */
    void run(String label, List<String> command, Consumer<String> onLine) throws IOException {
        Queue<String> errors = new ArrayBlockingQueue<>(5);
        ChildProcess.Builder builder = ChildProcess.builder(command)
                .environment(environment)
                .onLine(line -> {
                    // A parallel build goes on printing long after the line that says what went wrong.
                    if (line.toLowerCase(Locale.ROOT).matches(".*\\berror\\b.*")) {
                        errors.offer(line);
                    }
                    onLine.accept(line);
                });
        try (ChildProcess process = builder.start()) {
            while (!ended(process, label)) {
                if (abandoned.getAsBoolean()) {
                    throw stopped(label);
                }
            }
            if (process.onExit().join() != 0) {
                throw new DeploymentException(label + " failed:\n"
                        + Stream.concat(errors.stream(), process.recentOutput().lines())
                                .distinct()
                                .collect(Collectors.joining("\n")));
            }
        }
    }

    private static boolean ended(ChildProcess process, String label) {
        try {
            process.onExit().get(POLL.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException _) {
            return false;
        } catch (ExecutionException e) {
            throw new DeploymentException(label + " failed: " + e.getCause(), e);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw stopped(label);
        }
    }

    private static DeploymentException stopped(String label) {
        return new DeploymentException(label + " was stopped.");
    }
}
