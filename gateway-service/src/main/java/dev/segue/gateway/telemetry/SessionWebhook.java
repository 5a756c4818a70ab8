package dev.segue.gateway.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.segue.deployment.DeploymentException;
import dev.segue.operations.Secret;
import dev.segue.proto.PlainJson;
import dev.segue.v1.SessionRecord;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/** Posts each session's record to the operator's URL, signed as Standard Webhooks are. No session waits for it. */
public final class SessionWebhook implements AutoCloseable {
    public static final String SECRET_VARIABLE = "SEGUE_WEBHOOK_SECRET";

    /** The pause before each try. */
    public static final List<Duration> USUAL_PAUSES =
            Stream.of(0, 1, 5, 30, 120).map(Duration::ofSeconds).toList();

    private static final int MAX_WAITING_BYTES = 16 << 20;

    /** What a record counts for at least, which bounds the connections too. */
    private static final int MIN_RECORD_BYTES = 16 << 10;

    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration FAREWELL = Duration.ofSeconds(3);
    private static final String ENCODED_SECRET = "whsec_";
    private static final Logger log = LoggerFactory.getLogger(SessionWebhook.class);

    private final URI url;
    private final Optional<HashFunction> signer;
    private final List<Duration> pauses;
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();
    private final Semaphore room = new Semaphore(MAX_WAITING_BYTES);
    private final CountDownLatch closing = new CountDownLatch(1);

    public SessionWebhook(URI url, Secret secret, List<Duration> pauses) {
        this.url = url;
        this.signer = Optional.of(secret).filter(Secret::isSet).map(set -> Hashing.hmacSha256(key(set.reveal())));
        this.pauses = pauses;
    }

    public void post(SessionRecord record) {
        byte[] body = JsonMapper.shared().writeValueAsBytes(PlainJson.SET_FIELDS.of(record));
        int bytes = Math.clamp(body.length, MIN_RECORD_BYTES, MAX_WAITING_BYTES);
        if (!room.tryAcquire(bytes)) {
            lost(record.getSessionId(), "too many records are waiting");
            return;
        }
        String id = record.getSessionId();
        Thread.ofVirtual().name("session-webhook").start(() -> {
            try {
                deliver(id, body).ifPresent(why -> lost(id, why));
            } catch (InterruptedException _) {
                lost(id, "the gateway stopped");
            } finally {
                room.release(bytes);
            }
        });
    }

    /** Gives each waiting record one more try, and a moment for it. */
    @Override
    public void close() {
        closing.countDown();
        var _ = Uninterruptibles.tryAcquireUninterruptibly(room, MAX_WAITING_BYTES, FAREWELL);
        client.shutdownNow();
    }

    /** Returns why it failed, if it did. */
    private Optional<String> deliver(String id, byte[] body) throws InterruptedException {
        String why = "";
        for (Duration pause : pauses) {
            boolean last = closing.await(pause.toNanos(), TimeUnit.NANOSECONDS);
            try {
                int status = client.send(request(id, body), HttpResponse.BodyHandlers.discarding())
                        .statusCode();
                if (status / 100 == 2) {
                    return Optional.empty();
                }
                why = "it answered with the status " + status;
            } catch (IOException e) {
                // Its message may hold the URL, and that may hold a token.
                why = "it could not be reached (" + e.getClass().getSimpleName() + ")";
            }
            if (last) {
                break;
            }
        }
        return Optional.of(why);
    }

    private HttpRequest request(String id, byte[] body) {
        String now = Long.toString(Instant.now().getEpochSecond());
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .timeout(TIMEOUT)
                .header("content-type", "application/json")
                .header("webhook-id", id)
                .header("webhook-timestamp", now)
                .POST(HttpRequest.BodyPublishers.ofByteArray(body));
        signer.map(hmac -> hmac.newHasher()
                        .putString(id + "." + now + ".", UTF_8)
                        .putBytes(body)
                        .hash()
                        .asBytes())
                .ifPresent(signature -> request.header(
                        "webhook-signature", "v1," + Base64.getEncoder().encodeToString(signature)));
        return request.build();
    }

    private static byte[] key(String secret) {
        try {
            return secret.startsWith(ENCODED_SECRET)
                    ? Base64.getDecoder().decode(secret.substring(ENCODED_SECRET.length()))
                    : secret.getBytes(UTF_8);
        } catch (IllegalArgumentException _) {
            throw new DeploymentException(
                    SECRET_VARIABLE + " begins with " + ENCODED_SECRET + ", so the rest of it must be base64.");
        }
    }

    private static void lost(String id, String why) {
        log.warn("The webhook did not get the record of the session {}: {}.", id, why);
    }
}
