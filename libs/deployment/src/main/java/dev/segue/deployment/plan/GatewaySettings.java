package dev.segue.deployment.plan;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The {@code gateway} section of deploy.yaml.
 *
 * @param livenessTimeout how long a replica may be silent before it counts as dead
 * @param stalledClientTimeout how long a client may read nothing before it is dropped
 * @param drainTimeout how long running replies get to finish after SIGTERM, in the gateway and in stages
 * @param maxRequestBytes the size of one HTTP body or gRPC message
 * @param imageUrlHosts the hosts that {@code image_url} may name; with none, only data URLs are read
 * @param allowedOrigins web origins that may call a gateway that has no key, beside its own
 * @param peers where the other gateways are, so that an abort can reach the one that holds the request
 * @param historyTokens a live session's history budget; empty to take the thinker's advice
 * @param maxSessions how many live sessions may be open
 * @param maxEmbeddingBytes what all live requests may hold of the vision stage's output, for a thinker that takes over
 * @param maxReplyBytes what all replies may hold until they are delivered
 * @param keysFile the named API keys, if there are any
 * @param sessionWebhook where each finished session's record is posted, if anywhere
 */
public record GatewaySettings(
        Duration livenessTimeout,
        Duration stalledClientTimeout,
        Duration drainTimeout,
        long maxRequestBytes,
        List<String> imageUrlHosts,
        List<String> allowedOrigins,
        List<String> peers,
        OptionalInt historyTokens,
        int maxSessions,
        long maxEmbeddingBytes,
        long maxReplyBytes,
        @Nullable Path keysFile,
        @Nullable URI sessionWebhook) {
    public static final GatewaySettings DEFAULTS = new GatewaySettings(
            Duration.ofSeconds(1),
            Duration.ofSeconds(60),
            Duration.ofSeconds(20),
            96L << 20,
            List.of(),
            List.of(),
            List.of(),
            OptionalInt.empty(),
            64,
            128L << 20,
            192L << 20,
            null,
            null);

    public GatewaySettings {
        imageUrlHosts = List.copyOf(imageUrlHosts);
        allowedOrigins = List.copyOf(allowedOrigins);
        peers = List.copyOf(peers);
    }

    public GatewaySettings holding(int sessions, long embeddingBytes) {
        return new GatewaySettings(
                livenessTimeout,
                stalledClientTimeout,
                drainTimeout,
                maxRequestBytes,
                imageUrlHosts,
                allowedOrigins,
                peers,
                historyTokens,
                sessions,
                embeddingBytes,
                maxReplyBytes,
                keysFile,
                sessionWebhook);
    }
}
