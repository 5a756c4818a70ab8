package dev.segue.deployment.plan;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.backend.Footprint;

/** The gateway's own memory. It holds no lease, but the host must have room for it beside the ledger's pool. */
public final class GatewaySizing {
    private static final long BASE_HEAP_BYTES = 128 * MIB;

    /** How many requests of the largest size are held at once. Live sessions may hold as much again. */
    private static final int LARGEST_REQUESTS = 2;

    /** Two of the largest images, and some text. */
    public static final long MAX_HISTORY_BYTES = 72 * MIB;

    private GatewaySizing() {}

    public static long heapBytes(GatewaySettings settings) {
        return BASE_HEAP_BYTES
                + requestBytes(settings)
                + sessionBytes(settings)
                + settings.maxEmbeddingBytes()
                + settings.maxReplyBytes();
    }

    public static long requestBytes(GatewaySettings settings) {
        return LARGEST_REQUESTS * settings.maxRequestBytes();
    }

    public static long sessionBytes(GatewaySettings settings) {
        return Math.max(MAX_HISTORY_BYTES, requestBytes(settings));
    }

    public static long allowanceBytes(GatewaySettings settings) {
        // Embeddings pass through the transport's buffers, coming and going.
        return heapBytes(settings) + settings.maxEmbeddingBytes() / 2 + Footprint.JVM_BYTES;
    }
}
