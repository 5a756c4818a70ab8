package dev.segue.gateway.session;

import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.access.Team;
import dev.segue.gateway.time.NanoClock;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.operations.memory.FairShare;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import dev.segue.v1.SessionRecord;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The live sessions of a gateway, as its edges see them. Safe for any thread. */
public final class Sessions {
    /** Replies have drained before sessions are waited for, so this is only for their last events to be written. */
    private static final Duration FAREWELL = Duration.ofSeconds(2);

    private final Switchboard switchboard;
    private final NanoClock clock;

    private final Journal journal;
    private final Consumer<SessionRecord> archive;
    private final Set<Session> open = ConcurrentHashMap.newKeySet();
    private boolean draining;

    /** {@code archive} gets each ended session's record, if the plan has a webhook. It must not block. */
    public Sessions(Switchboard switchboard, Journal journal, Consumer<SessionRecord> archive, NanoClock clock) {
        this.archive = archive;
        this.switchboard = switchboard;
        this.clock = clock;
        this.journal = journal;
    }

    /**
     * Opens a session, which the caller must close. The stages need not be ready. Its requests join the caller's trace.
     *
     * @throws SegueException if there are too many, the team may not use the pipeline, or the gateway is shutting down
     */
    public synchronized Session open(Team team, String model, @Nullable String traceparent) {
        Attribution whose = Attribution.of(team);
        try {
            Pipeline pipeline = switchboard.pipeline(team, model);
            whose = pipeline.attribution();
            requireRoom(team);
            Session session =
                    new Session(pipeline, traceparent, switchboard.memory().sessions(), journal, archive, clock);
            open.add(session);
            return session;
        } catch (SegueException e) {
            journal.refused(whose, "", e.failure());
            throw e;
        }
    }

    /** Whose each open session is. */
    public List<Attribution> live() {
        return open.stream()
                .filter(session -> !session.closed().isDone())
                .map(session -> session.pipeline().attribution())
                .toList();
    }

    /** Has each session end, once its reply has, if its key could no longer open it. */
    public void endUnless(BiPredicate<Team, String> isAdmitted) {
        open.stream()
                .filter(session -> !isAdmitted.test(
                        session.pipeline().team(), session.pipeline().name()))
                .forEach(session -> session.finish(new SegueException(
                        FailureCode.FAILURE_CODE_UNAUTHENTICATED, "The session's key has been withdrawn.")));
    }

    /** Rings the sessions' alarms, and drops clients that have stalled. Call it many times a second. */
    public void tick() {
        open.removeIf(session -> session.closed().isDone() && session.ended().isDone());
        open.forEach(Session::tick);
    }

    /** Refuses new sessions, and has each open one end when it is next between turns. Completes when all have. */
    public synchronized CompletableFuture<Void> endBetweenTurns() {
        draining = true;
        open.forEach(session -> session.finishBetweenTurns(shuttingDown()));
        return all(Session::ended);
    }

    /** Has each session take no more turns, and end once its reply has. Does not wait. */
    public void drain() {
        open.forEach(session -> session.finish(shuttingDown()));
    }

    /** Gives the edges a moment to pass on the last events, and then hangs up on whoever is left. */
    public void awaitDrained() {
        await(Session::closed);
        open.forEach(session -> session.drop(shuttingDown()));
        await(Session::ended);
    }

    private void await(Function<Session, CompletableFuture<Void>> step) {
        all(step)
                .completeOnTimeout(null, FAREWELL.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    private CompletableFuture<Void> all(Function<Session, CompletableFuture<Void>> step) {
        return CompletableFuture.allOf(open.stream().map(step).toArray(CompletableFuture<?>[]::new));
    }

    private void requireRoom(Team team) {
        if (draining) {
            throw shuttingDown();
        }
        List<Attribution> live = live();
        int most = switchboard.plan().gateway().maxSessions();
        long own =
                live.stream().filter(whose -> whose.key().equals(team.name())).count();
        if (live.size() >= most) {
            throw SegueException.full("max_sessions", "The gateway holds its limit max_sessions of " + most + ".");
        }
        if (own >= team.grant().maxSessions()) {
            throw SegueException.full(
                    "max_sessions",
                    "The key %s holds its limit max_sessions of %d."
                            .formatted(team.name(), team.grant().maxSessions()));
        }
        if (!FairShare.allows(team.name(), own, most - live.size() - 1L)) {
            throw FairShare.refusal(team.name(), "the gateway's sessions");
        }
    }

    private static SegueException shuttingDown() {
        return SegueException.unavailable("The gateway is shutting down.");
    }
}
