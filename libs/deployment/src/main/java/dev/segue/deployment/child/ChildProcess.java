package dev.segue.deployment.child;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.deployment.Executables;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A program that this process runs and answers for, together with everything that program starts. Its output is always
 * read, so it never blocks on a full pipe; it does not get the terminal's Ctrl-C; and it is killed if this process dies,
 * even by {@code kill -9}. Thread-safe.
 */
public final class ChildProcess implements AutoCloseable {
    private static final Duration DEFAULT_GRACE = Duration.ofSeconds(2);

    /** SIGKILL takes longer than this only for a process that is stuck in the kernel, as on a dead disk or GPU. */
    private static final Duration KILL_WAIT = Duration.ofSeconds(10);

    private final Process process;
    private final ProcessTree tree;
    private final ChildOutput output;
    private final CompletableFuture<Integer> exit;

    public static Builder builder(List<String> command) {
        return new Builder(command);
    }

    public static final class Builder {
        private final List<String> command;
        private final Map<String, String> environment = new HashMap<>();
        private @Nullable Path logFile;
        private Consumer<String> onLine = _ -> {};
        private String input = "";

        private Builder(List<String> command) {
            this.command = List.copyOf(command);
        }

        /** Variables to set beside those that the child inherits. */
        public Builder environment(Map<String, String> variables) {
            environment.putAll(variables);
            return this;
        }

        /** Appends the output to a file, which is moved to {@code NAME.1} each time it passes 64 MiB. */
        public Builder logFile(@Nullable Path file) {
            logFile = file;
            return this;
        }

        /** Gets each line of standard output and standard error, one call at a time, on a thread that reads them. */
        public Builder onLine(Consumer<String> consumer) {
            onLine = consumer;
            return this;
        }

        /** Text for standard input, which then stays open until the child is stopped. */
        public Builder input(String text) {
            input = text;
            return this;
        }

        /**
         * Starts the program and returns at once.
         *
         * @throws IOException if the program does not exist or cannot run, or the log file cannot be written
         */
        public ChildProcess start() throws IOException {
            if (Executables.find(command.getFirst()).isEmpty()) {
                throw new IOException(command.getFirst() + " was not found, or is not executable");
            }
            ChildOutput output = new ChildOutput(logFile, onLine);
            ProcessBuilder builder = new ProcessBuilder(Reaper.apartFromTerminal(command));
            builder.environment().putAll(environment);
            try {
                Reaper.prepare();
                return new ChildProcess(builder.start(), output, input);
            } catch (IOException e) {
                output.close();
                throw e;
            }
        }
    }

    private ChildProcess(Process process, ChildOutput output, String input) {
        this.process = process;
        this.tree = new ProcessTree(process.toHandle());
        this.output = output;
        Reaper.adopt(process.pid());
        CompletableFuture<Void> drained = output.drain(process);
        this.exit = process.onExit().thenCompose(_ -> {
            Reaper.sweep(process.pid());
            // Something that escaped the sweep may hold the pipes open for good.
            return drained.completeOnTimeout(null, 1, TimeUnit.SECONDS).thenApply(_ -> process.exitValue());
        });
        if (!input.isEmpty()) {
            Thread.ofPlatform().daemon().name("input-" + process.pid()).start(() -> write(input));
        }
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Whether the child and every descendant that was seen have ended. */
    public boolean isGone() {
        return !process.isAlive() && tree.isGone();
    }

    /** Gives the exit status, which is 128 + N after signal N, once the last line of output has been delivered. */
    public CompletableFuture<Integer> onExit() {
        return exit.copy();
    }

    /** The last few lines of output, to explain a failure. */
    public String recentOutput() {
        return output.recent();
    }

    /** Of the child and its descendants together. */
    public long residentBytes() {
        return tree.residentBytes();
    }

    public long cpuNanos() {
        return tree.cpuNanos();
    }

    /** Sends SIGTERM and returns. */
    public void terminate() {
        tree.discover();
        // Process.destroy would also close the pipes, and a supervised child takes that as its parent's death.
        process.toHandle().destroy();
    }

    /**
     * Sends SIGTERM, and after {@code grace} SIGKILL to whatever is left of the child and its descendants. A child that
     * is suspended gets no grace, since it could not use it. An interrupt cuts the grace short and stays set.
     *
     * @return whether all were seen gone; if not, calling again is harmless
     */
    public boolean stop(Duration grace) {
        boolean interrupted = false;
        try {
            if (grace.isPositive() && !tree.isSuspended()) {
                terminate();
                process.waitFor(grace);
            }
        } catch (InterruptedException _) {
            interrupted = true;
        }
        tree.kill();
        long deadline = System.nanoTime() + KILL_WAIT.toNanos();
        while (!isGone() && System.nanoTime() - deadline < 0) {
            try {
                // Only a process's parent is told of its end, so descendants have to be asked.
                Thread.sleep(5);
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return isGone();
    }

    @Override
    public void close() {
        stop(DEFAULT_GRACE);
    }

    private void write(String text) {
        try {
            OutputStream stdin = process.getOutputStream();
            stdin.write(text.getBytes(UTF_8));
            stdin.flush();
        } catch (IOException _) {
            // The child has ended, and its exit says why.
        }
    }
}
