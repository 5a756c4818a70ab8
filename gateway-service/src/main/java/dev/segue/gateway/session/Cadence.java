package dev.segue.gateway.session;

import java.time.Duration;
import java.util.List;

/** Tells from their times alone whether images are a camera's. People send photos all at once, or at uneven moments. */
final class Cadence {
    /** The slowest camera, LiveKit's while nobody speaks, sends a frame every 3.3 s. */
    static final long MAX_GAP_NANOS = Duration.ofSeconds(5).toNanos();

    private static final int MIN_FRAMES = 4;

    /** Photos that are sent together arrive within this. */
    private static final long MIN_SPAN_NANOS = Duration.ofSeconds(1).toNanos();

    /** Gaps are even if they differ from the last by no more than a third, and this much. */
    private static final long JITTER_NANOS = Duration.ofMillis(30).toNanos();

    private Cadence() {}

    /** How many of the last arrivals are plainly a stream; 0 if none are. */
    static int frames(List<Long> arrivalNanos) {
        int last = arrivalNanos.size() - 1;
        if (last < 1) {
            return 0;
        }
        long beat = arrivalNanos.get(last) - arrivalNanos.get(last - 1);
        int first = last - 1;
        while (first > 0
                && Math.abs(arrivalNanos.get(first) - arrivalNanos.get(first - 1) - beat) <= beat / 3 + JITTER_NANOS) {
            first--;
        }
        int count = last - first + 1;
        return beat <= MAX_GAP_NANOS
                        && count >= MIN_FRAMES
                        && arrivalNanos.get(last) - arrivalNanos.get(first) >= MIN_SPAN_NANOS
                ? count
                : 0;
    }
}
