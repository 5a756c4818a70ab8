package dev.segue.relay;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;

/**
 * The memory of a stage that relays to a server. A server that the stage starts cannot be sized from
 * outside, so its share is what the budget leaves, or {@code memory_overhead_bytes}.
 */
public final class RelaySizing {
    private static final long BASE_HEAP_BYTES = 64 * MIB;

    /** Input is held as it came, and again as base64 in the request's JSON. */
    private static final int COPIES = 3;

    private RelaySizing() {}

    public static Footprint of(Limits limits) {
        return Footprint.ofHeap(heapBytes(limits)).plus("runtime", Footprint.JVM_BYTES);
    }

    public static long heapBytes(Limits limits) {
        return BASE_HEAP_BYTES + COPIES * limits.bytesInFlight();
    }
}
