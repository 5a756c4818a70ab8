package dev.segue.gateway.session;

import dev.segue.gateway.turn.ReplyStream;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateResponse;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One request of a session, for the session's thread, which looks at it and never waits for an event. A thread of its
 * own reads one event ahead and wakes the session. A refusal is an end with a failure, like any other.
 */
final class Run {
    /** Built-in stages let go well within this. An external engine may take many seconds, and is not waited for. */
    private static final Duration LET_GO_WAIT = Duration.ofMillis(250);

    private final @Nullable ReplyStream reply;
    private final CompletableFuture<Boolean> used;
    private final long startedNanos;
    private final Semaphore taken = new Semaphore(0);
    private final CompletableFuture<End> ended = new CompletableFuture<>();
    private volatile boolean abandoned;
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

    static Run refused(Failure failure, long startedNanos) {
        Run run = new Run(null, new CompletableFuture<>(), startedNanos);
        run.end = failed(failure);
        run.refused = true;
        run.ended.complete(run.end);
        return run;
    }

    long startedNanos() {
        return startedNanos;
    }

    /** Takes the next event other than the end, if it is here. */
    Optional<GenerateResponse> poll() {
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

    /** The conversation as filters have left it, once the request has ended well. */
    Conversation screened() {
        return Objects.requireNonNull(reply).screened();
    }

    /** Whether it gave nothing because a stage had no slot free. */
    boolean foundNoRoom() {
        return refused && end != null && end.getFailure().getCode() == FailureCode.FAILURE_CODE_FULL;
    }

    /** Says that the guess on which it was started has proved right. */
    void adopt() {
        used.complete(true);
    }

    /** Aborts it if it is still running, without waiting. */
    void abandon() {
        used.complete(false);
        abandoned = true;
        taken.release();
        if (reply != null) {
            reply.close();
        }
    }

    /** Aborts it, and waits the few tens of milliseconds until every stage has let go. Past that, its end is empty. */
    End stop() {
        abandon();
        return ended.completeOnTimeout(End.getDefaultInstance(), LET_GO_WAIT.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    private void read(ReplyStream from, boolean everyEvent, Executor sessionThread) {
        try (from) {
            GenerateResponse next = from.next();
            for (; !next.hasEnd(); next = from.next()) {
                if (everyEvent && !abandoned) {
                    GenerateResponse ready = next;
                    sessionThread.execute(() -> event = ready);
                    taken.acquireUninterruptibly();
                }
            }
            conclude(next.getEnd(), false, sessionThread);
        } catch (RuntimeException e) {
            conclude(failed(SegueException.from(e).failure()), true, sessionThread);
        }
    }

    private void conclude(End last, boolean wasRefused, Executor sessionThread) {
        ended.complete(last);
        sessionThread.execute(() -> {
            end = last;
            refused = wasRefused;
        });
    }

    private static End failed(Failure failure) {
        return End.newBuilder()
                .setFinishReason(FinishReason.FINISH_REASON_ERROR)
                .setFailure(failure)
                .build();
    }
}
