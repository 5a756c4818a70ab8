package dev.segue.text.external;

import dev.segue.deployment.child.ChildProcess;
import dev.segue.relay.EngineException;
import dev.segue.relay.EngineKey;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An engine that the stage runs. The two live and die together. */
public final class EngineProcess implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(EngineProcess.class);
    private static final Duration POLL = Duration.ofMillis(100);

    private final String name;
    private final ChildProcess child;
    private final EngineKey key;
    private volatile boolean closing;

    private EngineProcess(String name, ChildProcess child, EngineKey key) {
        this.name = name;
        this.child = child;
        this.key = key;
    }

    public static EngineProcess start(String name, ChildProcess.Builder builder, EngineKey key) {
        try {
            return new EngineProcess(name, builder.start(), key);
        } catch (IOException e) {
            throw new EngineException("Cannot start " + name + ": " + e.getMessage(), e);
        }
    }

    /** What a stage does when its engine dies, so that whatever supervises the stage starts both again. */
    public static void endStage() {
        System.exit(1);
    }

    /** Asks until there is an answer, for as long as the engine lives. The stage's own supervisor times its start. */
    public <T> T await(Supplier<Optional<T>> probe) {
        while (child.isAlive()) {
            Optional<T> answer = probe.get();
            if (answer.isPresent()) {
                return answer.get();
            }
            try {
                Thread.sleep(POLL);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new EngineException("Interrupted while " + name + " was starting.", e);
            }
        }
        throw new EngineException(name + " exited with status " + child.onExit().join()
                + " before it was ready. Its last output:\n" + key.redact(child.recentOutput()));
    }

    /** From now on, runs {@code action} on a thread of its own if the engine ends without being closed. */
    public void onLost(Runnable action) {
        Thread.ofVirtual().name("engine-watch").start(() -> {
            int status = child.onExit().join();
            if (!closing) {
                // Its output stays out of the log, since by now it may quote a prompt.
                log.error("{} exited with status {}, so this stage stops. Its log_file may say why.", name, status);
                action.run();
            }
        });
    }

    public long pid() {
        return child.pid();
    }

    public boolean isAlive() {
        return child.isAlive();
    }

    /** Ends an engine that no longer answers. It then counts as lost. */
    public void kill() {
        child.stop(Duration.ZERO);
    }

    @Override
    public void close() {
        closing = true;
        child.close();
    }
}
