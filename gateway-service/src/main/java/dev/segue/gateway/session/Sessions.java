package dev.segue.gateway.session;

import dev.segue.gateway.time.NanoClock;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.proto.SegueException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The live sessions of a gateway, as its edges see them. Safe for any thread. */
public final class Sessions {
    /** Replies have drained before sessions are waited for, so this is only for their last events to be written. */
    private static final Duration FAREWELL = Duration.ofSeconds(2);

    private final Pipeline pipeline;
    private final NanoClock clock;

    private final Journal journal;
    private final Set<Session> open = ConcurrentHashMap.newKeySet();
    private boolean draining;

    public Sessions(Pipeline pipeline, Journal journal, NanoClock clock) {
        this.pipeline = pipeline;
        this.clock = clock;
        this.journal = journal;
    }

    /**
     * Opens a session, which the caller must close. The stages need not be ready. Its requests join the caller's trace.
     *
     * @throws SegueException if there are too many, or the gateway is shutting down
     */
    public synchronized Session open(@Nullable String traceparent) {
        SessionLimits limits = SessionLimits.of(pipeline);
        if (draining || count() >= limits.maxSessions()) {
            SegueException why = draining
                    ? shuttingDown()
                    : SegueException.full(
                            "max_sessions",
                            "The gateway holds its limit max_sessions of " + limits.maxSessions() + ".");
            journal.refused("", why.failure());
            throw why;
        }
        Session session = new Session(pipeline, traceparent, limits, journal, clock);
        open.add(session);
        return session;
    }

    /** How many sessions are open. */
    public int count() {
        open.removeIf(session -> session.closed().isDone());
        return open.size();
    }

    /** Does what time alone makes due: warming caches, and ending sessions. Call it many times a second. */
    public void tick() {
        open.removeIf(session -> session.closed().isDone());
        open.forEach(Session::tick);
    }

    /** Refuses new sessions, and has each open one end once its reply has. Does not wait. */
    public synchronized void drain() {
        draining = true;
        open.forEach(session -> session.finish(shuttingDown()));
    }

    /** Gives the edges a moment to pass on the last events, and then hangs up on whoever is left. */
    public void awaitDrained() {
        CompletableFuture.allOf(open.stream().map(Session::closed).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, FAREWELL.toNanos(), TimeUnit.NANOSECONDS)
                .join();
        open.forEach(session -> session.drop(shuttingDown()));
    }

    private static SegueException shuttingDown() {
        return SegueException.unavailable("The gateway is shutting down.");
    }
}
