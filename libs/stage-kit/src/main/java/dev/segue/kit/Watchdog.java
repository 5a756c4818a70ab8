package dev.segue.kit;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.slf4j.LoggerFactory;

/**
 * Ends the process when a compute thread dies, or has work and makes no progress. Heartbeats come from another thread, and
 * would go on for ever. Native code cannot be interrupted, so nothing less frees the replica: its calls then move, and
 * whatever started it starts another.
 *
 * <p>Time is counted in looks, one a second, so a process that was paused is not blamed for it.
 */
public final class Watchdog implements AutoCloseable {
    /** For a job on a CPU, whose length follows the model and the machine. */
    public static final Duration LONG_JOB = Duration.ofMinutes(10);

    /** A job whose thread has not run at all for this many looks is blocked. */
    static final int BLOCKED_LOOKS = 15;

    private static final ScheduledExecutorService LOOKOUT = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("watchdog").daemon().factory());

    private static final ScopedValue<Watchdog> WATCHING = ScopedValue.newInstance();

    private final Thread thread;
    private final Duration longestJob;
    private final LongSupplier cpuNanos;

    /** Odd while a job runs, and is not excused. */
    private final AtomicLong changes = new AtomicLong();

    private volatile Optional<Future<?>> looking = Optional.empty();
    private long seenChanges;
    private long seenCpuNanos;
    private int jobLooks;
    private int blockedLooks;

    public Watchdog(Thread thread, Duration longestJob) {
        this(thread, longestJob, () -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()));
    }

    Watchdog(Thread thread, Duration longestJob, LongSupplier cpuNanos) {
        this.thread = thread;
        this.longestJob = longestJob;
        this.cpuNanos = cpuNanos;
    }

    /** Starts the thread, and watches it. Close this before the thread is let end. */
    public void start() {
        thread.start();
        looking =
                Optional.of(LOOKOUT.scheduleWithFixedDelay(() -> look().ifPresent(this::die), 1, 1, TimeUnit.SECONDS));
    }

    /** For the watched thread. */
    public void run(Runnable job) {
        changes.incrementAndGet();
        try {
            ScopedValue.where(WATCHING, this).run(job);
        } finally {
            changes.incrementAndGet();
        }
    }

    /** For a job that waits its turn behind another watched thread. If that one hangs, its own watchdog will say so. */
    public static void excused(Runnable wait) {
        if (WATCHING.isBound()) {
            WATCHING.get().run(wait);
        } else {
            wait.run();
        }
    }

    @Override
    public synchronized void close() {
        looking.ifPresent(looks -> looks.cancel(false));
    }

    /** What is wrong with the thread, if anything. */
    synchronized Optional<String> look() {
        if (looking.filter(Future::isCancelled).isPresent()) {
            return Optional.empty();
        }
        if (!thread.isAlive()) {
            return Optional.of("has died");
        }
        long now = changes.get();
        boolean sameJob = now % 2 == 1 && now == seenChanges;
        long used = sameJob ? cpuNanos.getAsLong() : -1;
        jobLooks = sameJob ? jobLooks + 1 : 0;
        blockedLooks = used >= 0 && used == seenCpuNanos ? blockedLooks + 1 : 0;
        seenChanges = now;
        seenCpuNanos = used;
        if (blockedLooks >= BLOCKED_LOOKS) {
            return Optional.of("has been blocked for " + blockedLooks + " s");
        }
        return jobLooks >= longestJob.toSeconds()
                ? Optional.of("has spent " + jobLooks + " s on one job")
                : Optional.empty();
    }

    private void die(String why) {
        Throwable place = new Throwable("Where it was");
        place.setStackTrace(thread.getStackTrace());
        LoggerFactory.getLogger(Watchdog.class)
                .error("The thread {} {}, so this replica stops", thread.getName(), why, place);
        // Shutdown hooks would wait for that very thread.
        Runtime.getRuntime().halt(1);
    }
}
