package dev.segue.kit;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * How much of a replica was in use over the last half minute, for an autoscaler to follow. It rises with the load long
 * before anyone has to queue, and stays up while the replica keeps pace.
 *
 * <p>A replica runs out of either slots or time on a compute thread, so this is the larger of the two shares. An engine
 * that batches has no {@link ComputeQueue}: one reply keeps its thread working, and only its slots say how full it is.
 */
final class Busyness {
    private final int slots;
    private final LongSupplier clock;
    private final RecentTime inCalls;
    private final Map<Thread, RecentTime> inJobs = new HashMap<>();
    private int calls;
    private long countedUntilNanos;

    Busyness(int slots, LongSupplier clock) {
        this.slots = slots;
        this.clock = clock;
        countedUntilNanos = clock.getAsLong();
        inCalls = new RecentTime(countedUntilNanos);
    }

    /** From now on this many calls hold a slot or wait for one. */
    synchronized void calls(int count) {
        long nowNanos = clock.getAsLong();
        inCalls.add(countedUntilNanos, nowNanos, calls);
        countedUntilNanos = nowNanos;
        calls = count;
    }

    /** One of the replica's few compute threads has just ended a job that took this long. */
    synchronized void computed(Thread thread, long nanos) {
        long nowNanos = clock.getAsLong();
        inJobs.computeIfAbsent(thread, _ -> new RecentTime(nowNanos)).add(nowNanos - nanos, nowNanos, 1);
    }

    /** 0 is idle and 1 is full. It is more while calls queue. */
    synchronized double share() {
        calls(calls);
        double most = inCalls.share(countedUntilNanos) / slots;
        for (RecentTime thread : inJobs.values()) {
            most = Math.max(most, thread.share(countedUntilNanos));
        }
        return most;
    }
}
