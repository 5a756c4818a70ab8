package dev.segue.text.builtin;

import dev.segue.kit.Call;
import dev.segue.kit.CallStopped;
import dev.segue.llama.Logits;
import dev.segue.proto.SegueException;
import dev.segue.text.batch.Client;
import dev.segue.text.reply.ReplyWriter;
import dev.segue.v1.ThinkStep;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Stands between the engine, which never waits, and a call's handler, which may wait for its reader. Tokens that the
 * handler has not taken yet go in one message.
 */
final class PendingTokens implements Client {
    private sealed interface Event {}

    private record Wrote(ThinkStep step) implements Event {}

    private record Ended() implements Event {}

    private record Failed(Throwable cause) implements Event {}

    /** With this many tokens unsent, the sequence sits out until its reader has caught up. */
    private static final int MAX_UNSENT = 256;

    /** A reply that is this far ahead of its listener or reader gains nothing from being sent token by token... */
    private static final long UNHURRIED_NANOS = Duration.ofSeconds(1).toNanos();

    /** ...so it is sent on this beat. All calls keep the same one, and their messages share a write and a wake-up. */
    private static final long BEAT_NANOS = Duration.ofMillis(100).toNanos();

    /** It waits a beat for each such lead, up to this many. More would show as jerks in the text. */
    private static final int MAX_BEATS = 2;

    private final Call<?, ?> call;
    private final boolean prefillOnly;
    private final Runnable wakeEngine;
    private final CountDownLatch ended = new CountDownLatch(1);
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private volatile @Nullable ReplyWriter reply;
    private volatile int computedCells;

    PendingTokens(Call<?, ?> call, boolean prefillOnly, Runnable wakeEngine) {
        this.call = call;
        this.prefillOnly = prefillOnly;
        this.wakeEngine = wakeEngine;
    }

    /** From now until the sequence is closed, {@code begun} belongs to the engine. */
    void writeWith(ReplyWriter begun) {
        reply = begun;
    }

    /** Waits for the next tokens; empty once there are no more. */
    Optional<ThinkStep> take() {
        Event event;
        try {
            long nowNanos = System.nanoTime();
            long periodNanos = BEAT_NANOS * Math.min((call.dueNanos() - nowNanos) / UNHURRIED_NANOS, MAX_BEATS);
            if (periodNanos > 0) {
                var _ = ended.await(periodNanos - Math.floorMod(nowNanos, periodNanos), TimeUnit.NANOSECONDS);
            }
            event = events.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CallStopped();
        }
        call.throwIfStopped();
        return switch (event) {
            case Wrote(ThinkStep step) -> Optional.of(withTheRest(step));
            case Ended() -> Optional.empty();
            case Failed(SegueException cause) -> throw cause;
            case Failed(Throwable cause) -> throw SegueException.internal("The thinker failed. See its log.", cause);
        };
    }

    private ThinkStep withTheRest(ThinkStep first) {
        ThinkStep.Builder joined = first.toBuilder();
        // Text that follows a call stays behind it.
        while (events.peek() instanceof Wrote(ThinkStep step)
                && (joined.getToolCallsCount() == 0 || step.getText().isEmpty())) {
            events.remove();
            joined.addAllTokenIds(step.getTokenIdsList())
                    .addAllToolCalls(step.getToolCallsList())
                    .setText(joined.getText() + step.getText());
        }
        if (joined.getTokenIdsCount() + events.size() >= MAX_UNSENT) {
            wakeEngine.run();
        }
        return joined.build();
    }

    /** Ends the wait in {@link #take}. */
    void end() {
        events.add(new Ended());
        ended.countDown();
    }

    int computedCells() {
        return computedCells;
    }

    @Override
    public boolean wantsWork() {
        ReplyWriter current = reply;
        // A limit counts output, so it says nothing to a call that has none.
        boolean credited = prefillOnly || call.hasCredit(current == null ? 0 : current.length());
        return credited && !call.isStopped() && events.size() < MAX_UNSENT;
    }

    @Override
    public long dueNanos() {
        return call.dueNanos();
    }

    @Override
    public void spent(long queueNanos, long computeNanos) {
        call.addQueueNanos(queueNanos);
        call.addComputeNanos(computeNanos);
    }

    @Override
    public void prefilled(int cells) {
        computedCells = cells;
        if (prefillOnly) {
            end();
        }
    }

    @Override
    public OptionalInt next(Logits logits) {
        ReplyWriter current = Objects.requireNonNull(reply);
        ThinkStep step = current.write(logits);
        events.add(new Wrote(step));
        if (current.finishReason().isPresent()) {
            end();
            return OptionalInt.empty();
        }
        return OptionalInt.of(step.getTokenIds(0));
    }

    @Override
    public void failed(Throwable cause) {
        events.add(new Failed(cause));
        end();
    }
}
