package dev.segue.kit;

import java.time.Duration;

/** How much of the last half minute went to something, to the nearest second of when. Not thread-safe. */
final class RecentTime {
    /** Spans a few replies, and two of an autoscaler's looks, which are 15 s apart. */
    static final Duration WINDOW = Duration.ofSeconds(30);

    private static final long SECOND_NANOS = Duration.ofSeconds(1).toNanos();

    /** A ring of whole seconds, and the one that is under way. */
    private final long[] spentNanos = new long[(int) WINDOW.toSeconds() + 1];

    private long second;

    RecentTime(long nowNanos) {
        second = Math.floorDiv(nowNanos, SECOND_NANOS);
    }

    /** Counts the time from {@code startNanos} until now, this many times over. */
    void add(long startNanos, long nowNanos, int times) {
        advance(nowNanos);
        for (long past = second; past > second - spentNanos.length && (past + 1) * SECOND_NANOS > startNanos; past--) {
            long overlapNanos =
                    Math.min(nowNanos, (past + 1) * SECOND_NANOS) - Math.max(startNanos, past * SECOND_NANOS);
            spentNanos[Math.floorMod(past, spentNanos.length)] += times * overlapNanos;
        }
    }

    /** 1 if all the time was counted once. */
    double share(long nowNanos) {
        advance(nowNanos);
        long sumNanos = 0;
        for (long nanos : spentNanos) {
            sumNanos += nanos;
        }
        return (double) sumNanos / (WINDOW.toNanos() + Math.floorMod(nowNanos, SECOND_NANOS));
    }

    private void advance(long nowNanos) {
        long now = Math.floorDiv(nowNanos, SECOND_NANOS);
        for (long next = Math.max(second + 1, now - spentNanos.length + 1); next <= now; next++) {
            spentNanos[Math.floorMod(next, spentNanos.length)] = 0;
        }
        second = now;
    }
}
