package dev.segue.gateway.memory;

import dev.segue.deployment.GatewaySettings;
import dev.segue.deployment.sizing.GatewaySizing;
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
                new Allotment("max_request_bytes", "requests", GatewaySizing.requestBytes(settings)),
                new Allotment(
                        "max_request_bytes", "live sessions' audio and images", GatewaySizing.sessionBytes(settings)),
                new Allotment("max_embedding_bytes", "encoded media", settings.maxEmbeddingBytes()),
                new Allotment("max_reply_bytes", "replies", settings.maxReplyBytes()));
    }

    public Map<String, Allotment> byName() {
        return Map.of("requests", requests, "sessions", sessions, "embeddings", embeddings, "replies", replies);
    }
}
