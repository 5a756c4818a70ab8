package dev.segue.gateway.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.segue.gateway.testing.Logged;
import dev.segue.operations.Secret;
import dev.segue.v1.RecordedItem;
import dev.segue.v1.Role;
import dev.segue.v1.SessionRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class SessionWebhookTest {
    private record Posted(Headers headers, String body) {}

    private static final SessionRecord RECORD = SessionRecord.newBuilder()
            .setFormat(1)
            .setSessionId("sess_1")
            .addItems(RecordedItem.newBuilder().setRole(Role.ROLE_USER).setText("Grüß \"dich\""))
            .build();

    private final BlockingQueue<Posted> posted = new LinkedBlockingQueue<>();
    private final Queue<Integer> statuses = new ConcurrentLinkedQueue<>();
    private HttpServer server;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", exchange -> {
            try (exchange) {
                posted.add(new Posted(
                        exchange.getRequestHeaders(),
                        new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
                exchange.sendResponseHeaders(statuses.remove(), -1);
            }
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"key", "whsec_a2V5"})
    void aRecordIsSignedAndSentAgainUntilItIsTaken(String secret) throws Exception {
        statuses.addAll(List.of(503, 204));
        try (SessionWebhook webhook = webhook(secret, 5)) {
            webhook.post(RECORD);
            posted.take();

            Posted taken = posted.take();
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec("key".getBytes(UTF_8), "HmacSHA256"));
            byte[] signature = mac.doFinal(
                    ("sess_1." + taken.headers().getFirst("webhook-timestamp") + "." + taken.body()).getBytes(UTF_8));
            assertThat(taken.headers().getFirst("webhook-signature"))
                    .isEqualTo("v1," + Base64.getEncoder().encodeToString(signature));
            assertThat(JsonMapper.shared()
                            .readTree(taken.body())
                            .at("/items/0/text")
                            .asString())
                    .isEqualTo("Grüß \"dich\"");
        }
        assertThat(posted).isEmpty();
    }

    @Test
    void aRecordThatIsNeverTakenIsReportedWithoutItsWordsOrTheUrl() {
        statuses.addAll(List.of(500, 302));
        try (Logged log = new Logged();
                SessionWebhook webhook = webhook("", 2)) {
            webhook.post(RECORD);

            assertThat(log.upTo("webhook"))
                    .last()
                    .asString()
                    .contains("sess_1", "302")
                    .doesNotContain("dich", "token");
        }
    }

    private SessionWebhook webhook(String secret, int tries) {
        return new SessionWebhook(
                URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/?token=1"),
                new Secret(secret),
                Collections.nCopies(tries, Duration.ZERO));
    }
}
