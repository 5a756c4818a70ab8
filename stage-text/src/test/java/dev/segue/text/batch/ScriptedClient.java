package dev.segue.text.batch;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.segue.llama.Logits;
import dev.segue.text.prompt.Prompt;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Feeds its sequence fixed tokens whatever the model thinks, so that runs can be compared logit by logit. */
final class ScriptedClient implements Client, AutoCloseable {
    final List<float[]> logits = new ArrayList<>();
    volatile int computedCells;
    volatile long dueInNanos;

    private final Engine engine;
    private final Sequence sequence;
    private final int length;
    private final Semaphore written = new Semaphore(0);
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private volatile int credit;

    /** It starts without credit. */
    ScriptedClient(Engine engine, Prompt prompt, int length) {
        this.engine = engine;
        this.length = length;
        sequence = engine.open(this);
        sequence.give(prompt, Sequence.Purpose.REPLY);
    }

    static Prompt prompt(int seed, int size) {
        return Prompt.EMPTY.followedBy(
                new SplittableRandom(seed).ints(size, 300, 3000).boxed().toList());
    }

    ScriptedClient allow(int tokens) {
        credit = tokens;
        engine.wake();
        return this;
    }

    ScriptedClient awaitTokens(int more) {
        written.acquireUninterruptibly(more);
        return this;
    }

    ScriptedClient finish() {
        allow(length);
        done.join();
        close();
        return this;
    }

    @Override
    public boolean wantsWork() {
        return logits.size() < credit;
    }

    @Override
    public long dueNanos() {
        return System.nanoTime() + dueInNanos;
    }

    @Override
    public void spent(long queueNanos, long computeNanos) {}

    @Override
    public void prefilled(int cells) {
        computedCells = cells;
    }

    @Override
    public OptionalInt next(Logits next) {
        logits.add(next.values().toArray(JAVA_FLOAT));
        written.release();
        if (logits.size() < length) {
            return OptionalInt.of(100 + logits.size());
        }
        done.complete(true);
        return OptionalInt.empty();
    }

    @Override
    public void failed(Throwable cause) {
        done.completeExceptionally(cause);
        written.release(length);
    }

    @Override
    public void close() {
        sequence.close();
    }
}
