package dev.segue.gateway.telemetry;

import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.time.NanoClock;
import dev.segue.v1.Failure;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs whatever a caller is refused. Strangers can cause these at will, so the lines are bounded. */
public final class Refusals {
    private static final Logger log = LoggerFactory.getLogger(Refusals.class);
    private static final int LINES_PER_WINDOW = 20;
    private static final long WINDOW_NANOS = Duration.ofSeconds(1).toNanos();

    private final Metrics metrics;
    private final NanoClock clock;
    private long windowStartNanos;
    private int lines;
    private long unlogged;

    public Refusals(Metrics metrics, NanoClock clock) {
        this.metrics = metrics;
        this.clock = clock;
        windowStartNanos = clock.nanos();
    }

    /** {@code requestId} is empty if the request had none yet. */
    public void overHttp(Attribution whose, String requestId, Failure why) {
        record("http", "request", requestId, whose, why);
    }

    public void overGrpc(Attribution whose, String requestId, Failure why) {
        record("grpc", "request", requestId, whose, why);
    }

    /** {@code sessionId} is empty if it was the session itself that was refused. */
    public void inSession(Attribution whose, String sessionId, Failure why) {
        record("session", "session", sessionId, whose, why);
    }

    private synchronized void record(String edge, String idName, String id, Attribution whose, Failure why) {
        metrics.refused(edge, whose, why);
        if (clock.nanos() - windowStartNanos >= WINDOW_NANOS) {
            windowStartNanos = clock.nanos();
            lines = 0;
        }
        if (++lines > LINES_PER_WINDOW) {
            unlogged++;
            return;
        }
        new LogLine()
                .with("refused", edge)
                .with(idName, id)
                .with(whose)
                .with(why)
                .with("unlogged_before", unlogged == 0 ? "" : unlogged)
                .writeTo(log.atInfo());
        unlogged = 0;
    }
}
