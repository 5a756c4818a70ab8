package dev.segue.deployment.sizing;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.GatewaySettings;

/** The gateway's own memory. It holds no lease, but the host must have room for it beside the ledger's pool. */
public final class GatewaySizing {
    private static final long BASE_HEAP_BYTES = 128 * MIB;

    /** How many requests of the largest size the HTTP edge holds at once. It refuses bytes beyond that. */
    private static final int LARGEST_BODIES = 2;

    /**
     * A body is parsed as it arrives, so it exists once, as decoded media. As much again is for gRPC requests and live
     * sessions, and once more for whole replies and the collector's room to work.
     */
    private static final int HEAP_PER_BODY_BYTE = 3;

    private GatewaySizing() {}

    public static long heapBytes(GatewaySettings settings) {
        return BASE_HEAP_BYTES + HEAP_PER_BODY_BYTE * bodyBudgetBytes(settings) + settings.maxEmbeddingBytes();
    }

    /** The bytes that the bodies of all live HTTP requests may have together. */
    public static long bodyBudgetBytes(GatewaySettings settings) {
        return LARGEST_BODIES * settings.maxRequestBytes();
    }

    public static long allowanceBytes(GatewaySettings settings) {
        // Embeddings pass through the transport's buffers, coming and going.
        return heapBytes(settings) + settings.maxEmbeddingBytes() / 2 + Footprint.JVM_BYTES;
    }
}
