package dev.segue.gateway.testing;

import dev.segue.kit.Call;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A point in a fake stage's output at which a test can hold one call, or make it fail. */
public final class Gate {
    private final AtomicInteger outputsBefore;
    private final CompletableFuture<Void> reached = new CompletableFuture<>();
    private final CompletableFuture<Runnable> opened = new CompletableFuture<>();
    private final CompletableFuture<Void> left = new CompletableFuture<>();

    private volatile boolean ignoresAborts;

    Gate(int outputsBefore) {
        this.outputsBefore = new AtomicInteger(outputsBefore);
    }

    /** As an external engine does in the middle of a batch. */
    public Gate ignoringAborts() {
        ignoresAborts = true;
        return this;
    }

    public void awaitReached() {
        reached.join();
    }

    /** Waits until the held call has gone on or been stopped. */
    public void awaitLeft() {
        left.join();
    }

    public boolean isHolding() {
        return reached.isDone() && !left.isDone();
    }

    public void open() {
        opened.complete(() -> {});
    }

    public void fail(RuntimeException failure) {
        opened.complete(() -> {
            throw failure;
        });
    }

    void pass(Call<?, ?> call) {
        if (outputsBefore.getAndDecrement() == 0) {
            reached.complete(null);
            try (var _ = call.onStop(ignoresAborts ? () -> {} : this::open)) {
                opened.join().run();
            } finally {
                left.complete(null);
            }
        }
        call.throwIfStopped();
    }
}
