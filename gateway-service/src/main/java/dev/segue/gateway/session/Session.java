package dev.segue.gateway.session;

import dev.segue.gateway.time.NanoClock;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.ConverseRequest;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.FailureCode;
import dev.segue.v1.RefusalReason;
import dev.segue.v1.SessionRecord;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A live session, as its edge sees it: commands in, events out.
 *
 * <p>One thread submits and another reads; any thread may close it, and the edge must, however things end. All its state
 * belongs to the tasks of its {@link Mailbox}, which never wait for the client.
 */
public final class Session implements AutoCloseable {
    /** The {@code param} of the failure that ends a session which sent nothing for too long. */
    public static final String IDLE = "session_idle";

    /** The {@code param} of the failure that ends a session which reached its greatest length. */
    public static final String EXPIRED = "session_expired";

    private record Command(boolean audio, Runnable action) {}

    private static final Logger log = LoggerFactory.getLogger(Session.class);

    /** Bounded by who posts: each thread has at most one task here, and ticks do not pile up. */
    private final Mailbox mailbox = new Mailbox();

    private final AtomicBoolean tickPosted = new AtomicBoolean();
    private final Semaphore commandTaken = new Semaphore(0);
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final CompletableFuture<SegueException> dropped = new CompletableFuture<>();
    private final String id = Ids.session();
    private final Journal journal;
    private final SessionRequests requests;
    private final SessionLimits limits;
    private final NanoClock clock;
    private final long openedNanos;
    private final Events events;
    private final Dialogue dialogue;
    private final Alarms alarms;
    private final Consumer<SessionRecord> archive;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile boolean over;

    private @Nullable Command waitingCommand;

    private boolean finishing;
    private @Nullable SegueException endReason;
    private @Nullable SegueException endReasonBetweenTurns;

    Session(
            Pipeline pipeline,
            @Nullable String traceparent,
            Allotment memory,
            Journal journal,
            Consumer<SessionRecord> archive,
            NanoClock clock) {
        this.archive = archive;
        this.journal = journal;
        this.limits = SessionLimits.of(pipeline);
        this.clock = clock;
        openedNanos = clock.nanos();

        journal.opened(pipeline.attribution(), id);
        events = new Events(clock, () -> post(() -> {}), why -> journal.refused(pipeline.attribution(), id, why));
        requests = new SessionRequests(pipeline, id, traceparent, this::post, clock);
        alarms = new Alarms(clock);
        dialogue = new Dialogue(
                requests, events, limits, memory.open(pipeline.team().name()), alarms);
        alarms.set(
                EXPIRED,
                SessionLimits.MAX_LENGTH,
                () -> beginFinishing(timeout(
                        EXPIRED,
                        "The session reached its limit of " + SessionLimits.MAX_LENGTH.toMinutes() + " minutes.")));
        stayAwake();
    }

    /**
     * Returns once the command has been carried out or refused. That waits while the client is far behind with reading,
     * or far ahead of the transcriber. After the session's end it does nothing.
     */
    public void submit(ConverseRequest command) {
        inTurn(command.hasAudio(), () -> dialogue.obey(command));
    }

    /** Refuses a command that the edge could not read, in its place among the events. Waits as {@link #submit} does. */
    public void refuse(String eventId, SegueException why) {
        inTurn(false, () -> events.refuse(eventId, why, RefusalReason.REFUSAL_REASON_UNSPECIFIED));
    }

    /** Says that no command will follow. The session finishes the turn under way, and ends. */
    public void endInput() {
        inTurn(false, () -> {
            dialogue.endInput();
            finishing = true;
        });
    }

    /**
     * Waits for the next event; empty once the session has ended as the client wished.
     *
     * @throws SegueException after the last event, if the gateway ended the session
     */
    public Optional<ConverseResponse> next() {
        return events.take();
    }

    /** Runs {@code hangUp} if the client is dropped for not reading. It should free a reader that is stuck writing. */
    public void onDropped(Consumer<SegueException> hangUp) {
        var _ = dropped.thenAccept(hangUp);
    }

    /** Stops the session's work in every stage, without waiting. Closing again is harmless. */
    @Override
    public void close() {
        post(() -> over = true);
        events.discard();
        closed.complete(null);
    }

    Pipeline pipeline() {
        return requests.pipeline();
    }

    CompletableFuture<Void> closed() {
        return closed;
    }

    /** Completes once it has let go of everything, and has given its record. */
    CompletableFuture<Void> ended() {
        return ended;
    }

    /** Ends the session for this reason, once the work under way is done. */
    public void finish(SegueException why) {
        post(() -> beginFinishing(why));
    }

    /** Ends the session for this reason at the first moment when that cuts nothing short. Until then it goes on as ever. */
    void finishBetweenTurns(SegueException why) {
        post(() -> endReasonBetweenTurns = why);
    }

    void drop(SegueException why) {
        if (!closed.isDone()) {
            events.end(why);
            dropped.complete(why);
            close();
        }
    }

    void tick() {
        Duration patience = limits.stalledClientTimeout();
        if (events.unreadNanos() >= patience.toNanos()) {
            drop(timeout("stalled_client_timeout", "The client read nothing for " + patience.toSeconds() + " s."));
        } else if (alarms.anyDue() && tickPosted.compareAndSet(false, true)) {
            post(() -> {
                tickPosted.set(false);
                alarms.ring();
            });
        }
    }

    private void step(Runnable task) {
        if (over) {
            return;
        }
        try {
            task.run();
            if (!over) {
                settle();
            }
        } catch (RuntimeException | Error e) {
            log.error("A session failed in the gateway", e);
            endReason = SegueException.internal(
                    "The session failed with " + e.getClass().getSimpleName() + ". See the gateway's log.", e);
            over = true;
        }
        if (over) {
            end();
        }
    }

    private void end() {
        commandTaken.release();
        events.end(endReason);
        Optional<SessionRecord.Builder> record = dialogue.close(!finishing || dialogue.isBusy());
        SegueException why = dropped.getNow(endReason);
        journal.closed(
                pipeline().attribution(),
                id,
                Duration.ofNanos(clock.nanos() - openedNanos),
                requests.turn() - 1,
                why == null ? null : why.failure());
        record.map(fields -> fields.setSessionId(id)
                        .setKey(pipeline().team().name())
                        .setPipeline(pipeline().name()))
                .ifPresent(fields -> archive.accept((why == null ? fields : fields.setFailure(why.failure())).build()));
        ended.complete(null);
    }

    private void settle() {
        Command command = waitingCommand;
        boolean obeys = command != null && dialogue.hasRoomFor(command.audio());
        if (command != null && obeys) {
            waitingCommand = null;
            command.action().run();
            dialogue.react();
            commandTaken.release();
        }
        if (obeys || dialogue.isBusy()) {
            stayAwake();
        }
        if (endReasonBetweenTurns != null && waitingCommand == null && dialogue.isBetweenTurns()) {
            beginFinishing(endReasonBetweenTurns);
        }
        over = finishing && !dialogue.isBusy();
    }

    private void stayAwake() {
        alarms.set(IDLE, SessionLimits.MAX_IDLE, () -> {
            if (!dialogue.isBusy()) {
                beginFinishing(timeout(
                        IDLE, "The session was sent nothing for " + SessionLimits.MAX_IDLE.toMinutes() + " minutes."));
            }
        });
    }

    private void beginFinishing(SegueException why) {
        if (!finishing) {
            finishing = true;
            endReason = why;
            dialogue.takeNoMoreTurns(why);
        }
    }

    private void inTurn(boolean audio, Runnable action) {
        if (!over) {
            mailbox.runOrPost(() -> step(() -> waitingCommand = new Command(audio, action)));
            commandTaken.acquireUninterruptibly();
        }
    }

    private void post(Runnable task) {
        if (!over) {
            mailbox.post(() -> step(() -> {
                task.run();
                if (!over) {
                    dialogue.react();
                }
            }));
        }
    }

    private static SegueException timeout(String limit, String message) {
        return new SegueException(FailureCode.FAILURE_CODE_TIMEOUT, limit, message, null);
    }
}
