package dev.segue.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs the programs that users bring. */
public final class Programs {
    public static final Path ROOT = Path.of(System.getProperty("segue.root"));

    /** Standard output and standard error are together in {@code output}. */
    public record Result(int exitCode, String output) {}

    private Programs() {}

    /** Finds a program on the PATH, or skips the test with its name. */
    public static Path require(String name) {
        Optional<Path> found = Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(found.isPresent(), name + " is not on the PATH");
        return found.orElseThrow();
    }

    /** Runs a command in the project's root, which must succeed, and returns what it printed. */
    public static String run(String... command) {
        return run(Map.of(), List.of(command));
    }

    public static String run(Map<String, String> environment, List<String> command) {
        Result result = attempt(ROOT, environment, command);
        assertThat(result.exitCode())
                .as("%s printed:%n%s", command, result.output())
                .isZero();
        return result.output();
    }

    /** Output goes to a file, so that a test's timeout can interrupt the wait. */
    public static Result attempt(Path folder, Map<String, String> environment, List<String> command) {
        try {
            Path output = Files.createTempFile(Path.of("target"), "output", ".txt");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile());
            builder.environment().putAll(environment);
            Process process = builder.start();
            try {
                process.getOutputStream().close();
                return new Result(process.waitFor(), new String(Files.readAllBytes(output), StandardCharsets.UTF_8));
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while running " + command, e);
        }
    }

    /** Runs a file in e2e/python, whose own programs are in {@code needs}. */
    public static void pytest(String file, Map<String, String> environment, String... needs) {
        Path pytest = require("pytest");
        Arrays.stream(needs).forEach(Programs::require);
        List<String> imports =
                List.of(pytest.resolveSibling("python").toString(), "-c", "import openai, grpc, playwright, yaml");
        assumeTrue(
                attempt(ROOT, Map.of(), imports).exitCode() == 0,
                "the packages in e2e/python/requirements.txt are not installed");
        pytest(pytest, file, environment);
    }

    /** With the pytest of another Python environment. */
    public static void pytest(Path pytest, String file, Map<String, String> environment) {
        assumeTrue(Files.isExecutable(pytest), pytest + " is not installed");
        String output =
                run(environment, List.of(pytest.toString(), "-q", "-p", "no:cacheprovider", "e2e/python/" + file));
        assertThat(output.strip().lines().toList().getLast()).contains("passed").doesNotContain("skipped");
    }

    static int freePort() {
        try (var socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
