package dev.segue.kit;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs native work on one platform thread, earliest deadline first. A job whose call has no deadline is due when it was
 * submitted, so such calls take turns. Each handler waits for its job, so the stage's slots bound the queue.
 */
public final class ComputeQueue implements AutoCloseable {
    private final List<Job<?>> waiting = new ArrayList<>();
    private final Thread thread;
    private final Watchdog watchdog;
    private boolean closed;

    public ComputeQueue(String name) {
        thread = Thread.ofPlatform().name(name).daemon().unstarted(this::work);
        watchdog = new Watchdog(thread, Watchdog.LONG_JOB);
        watchdog.start();
    }

    /**
     * Runs {@code work} on the compute thread and returns its result, or throws what it threw.
     *
     * <p>If the call stops, a job that is waiting is dropped and one that is running is waited for; either way this
     * then throws {@link CallStopped}. Long work should end early by {@link Call#onStop}.
     */
    public <T> T run(Call<?, ?> call, Supplier<T> work) {
        Job<T> job = new Job<>(call, work, System.nanoTime(), new CompletableFuture<>());
        submit(job);
        try (Call.Subscription _ = call.onStop(() -> drop(job))) {
            return job.result().join();
        } catch (CompletionException e) {
            call.throwIfStopped();
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Waits for the jobs already submitted, so that what they use can be freed. */
    @Override
    public void close() {
        watchdog.close();
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    synchronized int waitingJobs() {
        return waiting.size();
    }

    private synchronized void submit(Job<?> job) {
        if (closed) {
            throw new CallStopped();
        }
        waiting.add(job);
        notifyAll();
    }

    private synchronized void drop(Job<?> job) {
        if (waiting.remove(job)) {
            job.result().completeExceptionally(new CallStopped());
        }
    }

    private void work() {
        try {
            for (Job<?> job = take(); job != null; job = take()) {
                watchdog.run(job::run);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized @Nullable Job<?> take() throws InterruptedException {
        while (waiting.isEmpty() && !closed) {
            wait();
        }
        if (waiting.isEmpty()) {
            return null;
        }
        Job<?> earliest = Collections.min(waiting, Comparator.comparingLong(Job::dueNanos));
        waiting.remove(earliest);
        return earliest;
    }

    private record Job<T>(Call<?, ?> call, Supplier<T> work, long submittedNanos, CompletableFuture<T> result) {
        long dueNanos() {
            return call.deadlineNanos().orElse(submittedNanos);
        }

        void run() {
            long startNanos = System.nanoTime();
            call.addQueueNanos(startNanos - submittedNanos);
            try {
                T value;
                try {
                    value = work.get();
                } finally {
                    call.ranJob(System.nanoTime() - startNanos);
                }
                result.complete(value);
            } catch (RuntimeException | Error e) {
                // Wrapped here, because a future would pass a bare CancellationException on as its own.
                result.completeExceptionally(new CompletionException(e));
            }
        }
    }
}
