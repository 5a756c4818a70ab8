package dev.segue.gateway.session;

import dev.segue.gateway.pacing.Playhead;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateResponse;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One request of a session, for the session's thread, which is told of each event and never waits for one. A thread of its
 * own reads one event ahead. A refusal is an end with a failure, like any other.
 */
final class Run {
    private final @Nullable ReplyStream reply;
    private final CompletableFuture<Boolean> used;
    private final long startedNanos;
    private final Semaphore taken = new Semaphore(0);
    private volatile boolean abandoned;
    private Runnable watcher = () -> {};
    private @Nullable GenerateResponse event;
    private @Nullable End end;
    private boolean refused;

    private Run(@Nullable ReplyStream reply, CompletableFuture<Boolean> used, long startedNanos) {
        this.used = used;
        this.reply = reply;
        this.startedNanos = startedNanos;
    }

    static Run reading(
            ReplyStream reply,
            CompletableFuture<Boolean> used,
            boolean everyEvent,
            Executor sessionThread,
            long startedNanos) {
        Run run = new Run(reply, used, startedNanos);
        Thread.ofVirtual().name("session-request").start(() -> run.read(reply, everyEvent, sessionThread));
        return run;
    }

    static Run refused(Failure failure, Executor sessionThread, long startedNanos) {
        Run run = new Run(null, new CompletableFuture<>(), startedNanos);
        run.conclude(failed(failure), true, sessionThread);
        return run;
    }

    /** For a reply that needs no stage. */
    static Run needless(Executor sessionThread, long startedNanos) {
        Run run = new Run(null, new CompletableFuture<>(), startedNanos);
        run.conclude(
                End.newBuilder()
                        .setFinishReason(FinishReason.FINISH_REASON_STOP)
                        .build(),
                false,
                sessionThread);
        return run;
    }

    static End failed(Failure failure) {
        return End.newBuilder()
                .setFinishReason(FinishReason.FINISH_REASON_ERROR)
                .setFailure(failure)
                .build();
    }

    long startedNanos() {
        return startedNanos;
    }

    /** From now on tells this one, and no other, when an event or the end has come. */
    void watch(Runnable onChange) {
        watcher = onChange;
    }

    /** As {@link #watch}, for a request whose events are not taken. */
    void onEnd(Consumer<End> action) {
        watch(() -> end().ifPresent(action));
    }

    /** Takes the next event other than the end, if it is here. */
    Optional<GenerateResponse> take() {
        GenerateResponse next = event;
        if (next != null) {
            event = null;
            taken.release();
        }
        return Optional.ofNullable(next);
    }

    /** The end, once every event before it has been taken. */
    Optional<End> end() {
        return Optional.ofNullable(end);
    }

    /** Empty if the request never began. */
    Optional<Playhead> playhead() {
        return Optional.ofNullable(reply).map(ReplyStream::playhead);
    }

    /** The conversation as filters have left it, once the request has ended well. */
    Conversation screened() {
        return Objects.requireNonNull(reply).screened();
    }

    /** Whether it gave nothing because a stage had no slot free. */
    boolean foundNoRoom() {
        return refused && end != null && end.getFailure().getCode() == FailureCode.FAILURE_CODE_FULL;
    }

    void tentative(boolean now) {
        playhead().ifPresent(playhead -> playhead.tentative(now));
    }

    /** Says that the guess on which it was started has proved right. */
    void adopt() {
        tentative(false);
        used.complete(true);
    }

    /** Aborts it if it is still running, and dismisses its watcher. It still ends, once every stage has let go. */
    void abandon() {
        used.complete(false);
        abandoned = true;
        watcher = () -> {};
        taken.release();
        if (reply != null) {
            reply.close();
        }
    }

    private void read(ReplyStream from, boolean everyEvent, Executor sessionThread) {
        try (from) {
            GenerateResponse next = from.next();
            for (; !next.hasEnd(); next = from.next()) {
                if (everyEvent && !abandoned) {
                    GenerateResponse ready = next;
                    sessionThread.execute(() -> {
                        event = ready;
                        watcher.run();
                    });
                    taken.acquireUninterruptibly();
                }
            }
            conclude(next.getEnd(), false, sessionThread);
        } catch (RuntimeException e) {
            conclude(failed(SegueException.from(e).failure()), true, sessionThread);
        }
    }

    private void conclude(End last, boolean wasRefused, Executor sessionThread) {
        sessionThread.execute(() -> {
            end = last;
            refused = wasRefused;
            watcher.run();
        });
    }
}
