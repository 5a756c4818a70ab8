package dev.segue.gateway.memory;

import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.GatewaySizing;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import java.util.Map;

/**
 * All that a gateway holds for its callers. Its heap is sized to their sum.
 *
 * @param requests on every edge, from their first byte
 * @param sessions live sessions' audio and histories
 * @param embeddings the vision stage's output, kept for a thinker that takes over
 * @param replies what has been made and not yet delivered
 */
public record Allotments(Allotment requests, Allotment sessions, Allotment embeddings, Allotment replies) {
    public static Allotments of(GatewaySettings settings) {
        return new Allotments(
                bytes("max_request_bytes", "requests", GatewaySizing.requestBytes(settings)),
                bytes("max_request_bytes", "live sessions' audio and images", GatewaySizing.sessionBytes(settings)),
                bytes("max_embedding_bytes", "encoded media", settings.maxEmbeddingBytes()),
                bytes("max_reply_bytes", "replies", settings.maxReplyBytes()));
    }

    private static Allotment bytes(String limit, String content, long capacity) {
        return new Allotment(
                "the gateway's room for " + content,
                capacity,
                lack -> lack.couldNeverFit()
                        ? SegueException.invalid(
                                limit,
                                "The request needs at least %d bytes of %s, and %s gives the gateway room for %d."
                                        .formatted(lack.wanted(), content, limit, capacity))
                        : SegueException.full(
                                limit,
                                "The gateway holds %d bytes of %s, and %s gives it room for %d. Try again shortly."
                                        .formatted(lack.leased(), content, limit, capacity)));
    }

    public Map<String, Allotment> byName() {
        return Map.of("requests", requests, "sessions", sessions, "embeddings", embeddings, "replies", replies);
    }
}
