package dev.segue.deployment.child;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a child's two output streams as lines, in bounded memory and bounded disk. */
final class ChildOutput {
    /** The rest of a longer line is dropped. */
    static final int MAX_LINE_CHARS = 16_384;

    private static final int RECENT_LINES = 20;
    private static final long MAX_LOG_BYTES = 64L << 20;
    private static final Logger LOG = LoggerFactory.getLogger(ChildOutput.class);

    private final @Nullable Path logFile;
    private final Consumer<String> onLine;
    private final Deque<String> recent = new ArrayDeque<>();
    private OutputStream log = OutputStream.nullOutputStream();
    private long logBytes;

    ChildOutput(@Nullable Path logFile, Consumer<String> onLine) throws IOException {
        this.logFile = logFile;
        this.onLine = onLine;
        if (logFile != null) {
            try {
                Path folder = logFile.toAbsolutePath().getParent();
                if (folder != null) {
                    Files.createDirectories(folder);
                }
                open(logFile);
            } catch (IOException e) {
                throw new IOException("cannot write the log file " + logFile + " (" + e + ")", e);
            }
        }
    }

    /** Completes when both streams have ended. */
    CompletableFuture<Void> drain(Process process) {
        return CompletableFuture.allOf(
                        readInBackground(process.getInputStream(), "stdout-" + process.pid()),
                        readInBackground(process.getErrorStream(), "stderr-" + process.pid()))
                .thenRun(this::close);
    }

    String recent() {
        synchronized (recent) {
            return String.join("\n", recent);
        }
    }

    synchronized void close() {
        try {
            log.close();
        } catch (IOException e) {
            LOG.warn("Cannot close {}: {}", logFile, e.toString());
        }
        log = OutputStream.nullOutputStream();
    }

    /** On a platform thread, because reading a pipe would hold a virtual thread's carrier. */
    private CompletableFuture<Void> readInBackground(InputStream stream, String name) {
        return CompletableFuture.runAsync(
                () -> read(stream),
                task -> Thread.ofPlatform().daemon().name(name).start(task));
    }

    private void read(InputStream stream) {
        StringBuilder line = new StringBuilder();
        try (Reader reader = new BufferedReader(new InputStreamReader(stream, UTF_8))) {
            for (int next = reader.read(); next >= 0; next = reader.read()) {
                if (next == '\n' || next == '\r') {
                    deliver(line);
                } else if (line.length() < MAX_LINE_CHARS) {
                    line.append((char) next);
                }
            }
        } catch (IOException _) {
            // The pipe was closed as the child ended.
        }
        deliver(line);
    }

    private synchronized void deliver(StringBuilder buffer) {
        if (buffer.isEmpty()) {
            return;
        }
        String line = buffer.toString();
        buffer.setLength(0);
        synchronized (recent) {
            if (recent.size() == RECENT_LINES) {
                recent.removeFirst();
            }
            recent.addLast(line);
        }
        append(line);
        try {
            onLine.accept(line);
        } catch (RuntimeException e) {
            LOG.warn("A line of a child's output could not be handled", e);
        }
    }

    private void append(String line) {
        if (logFile == null) {
            return;
        }
        try {
            if (logBytes > MAX_LOG_BYTES) {
                close();
                Files.move(logFile, Path.of(logFile + ".1"), StandardCopyOption.REPLACE_EXISTING);
                open(logFile);
            }
            byte[] bytes = (line + "\n").getBytes(UTF_8);
            log.write(bytes);
            logBytes += Files.isRegularFile(logFile) ? bytes.length : 0;
        } catch (IOException e) {
            LOG.warn("No more output is written to {}: {}", logFile, e.toString());
            logBytes = Long.MIN_VALUE;
            close();
        }
    }

    private void open(Path file) throws IOException {
        log = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        logBytes = Files.size(file);
    }
}
