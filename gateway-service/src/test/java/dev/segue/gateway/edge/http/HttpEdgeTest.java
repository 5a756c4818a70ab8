package dev.segue.gateway.edge.http;

import static dev.segue.gateway.testing.Http.base64;
import static dev.segue.gateway.testing.Pipelines.assertHoldsNothing;
import static dev.segue.gateway.testing.Pipelines.awaitStatus;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.deployment.StageRole;
import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Http;
import dev.segue.gateway.testing.Pipelines;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class HttpEdgeTest {
    private static final String CHAT = "/v1/chat/completions";

    @AutoClose
    private static final FakeMesh mesh = new FakeMesh();

    private final Http http = new Http(mesh.httpPort());

    static Stream<Arguments> phases() {
        return FakeStages.ROLES.stream()
                .flatMap(role -> Stream.of(Arguments.of(role, true), Arguments.of(role, false)));
    }

    @ParameterizedTest
    @MethodSource("phases")
    void anAbortIsAnsweredOnceEveryStageHasLetGo(StageRole role, boolean stream) {
        Gate gate = mesh.stages.stage(role).holdAfter(1);
        var reply = http.start(CHAT, everything(stream), "X-Request-Id", "reused");
        gate.awaitReached();
        http.post(CHAT, everything(stream), "X-Request-Id", "reused").assertRefused(409, "still running");

        assertThat(http.post("/segue/requests/reused/abort", "").at("/aborted")).isEqualTo("true");

        assertHoldsNothing(mesh.switchboard());
        assertThat(reply.join().text()).containsOnlyOnce("\"finish_reason\":\"abort\"");
        assertThat(http.post("/segue/requests/reused/abort", "").at("/aborted")).isEqualTo("false");
    }

    @ParameterizedTest
    @MethodSource("phases")
    void disconnectingStopsEveryStage(StageRole role, boolean stream) throws IOException {
        Gate gate = mesh.stages.stage(role).holdAfter(1);
        String body = everything(stream).replace('\'', '"');
        try (Socket _ = http.raw(head("localhost", body.length()) + body)) {
            gate.awaitReached();
        }

        awaitStatus(mesh.switchboard(), Pipelines::holdsNothing);
        assertThat(gate.isHolding()).isFalse();
    }

    @Test
    void idsAreCheckedAndNeverRepeatedInARefusal() {
        http.post("/segue/requests/nobody/abort", "").assertRefused(404, "nobody");
        var answer = http.post(CHAT, everything(false), "X-Request-Id", "a b<script>");

        answer.assertRefused(400, "request id");
        assertThat(answer.text() + answer.header("X-Request-Id")).doesNotContain("script");
    }

    @Test
    void aBodyOverTheLimitIsRefusedBeforeItIsSent() throws IOException {
        assertThat(statusLine(head("localhost", 1 << 30))).contains("413");
    }

    @Test
    void withoutAKeyOtherSitesAreKeptOut() throws IOException {
        http.get("/v1/models", "Origin", "https://other.example").assertRefused(403, "Origin");
        assertThat(statusLine(head("other.example", 0))).contains("403");
        assertThat(http.get("/v1/models", "Origin", "http://127.0.0.1:" + http.port())
                        .status())
                .isEqualTo(200);
    }

    @Test
    void aKeyGuardsEverythingButHealthAndThePage() {
        try (FakeMesh locked = new FakeMesh(FakeStages.YAML, Map.of("SEGUE_API_KEY", "a/b=\n"))) {
            Http outside = new Http(locked.httpPort());
            for (String path : List.of("/v1/models", "/segue/status", "/metrics", "/v1/realtime", "/unknown")) {
                outside.get(path).assertRefused(401, "API key");
                outside.get(path, "Authorization", "Bearer a/b").assertRefused(401, "wrong");
            }
            for (String path : List.of("/health", "/live", "/", "/web/main.js")) {
                assertThat(outside.get(path).status()).as(path).isEqualTo(200);
            }
            assertThat(outside.get("/v1/models", "Authorization", "Bearer a/b=").status())
                    .isEqualTo(200);
            assertThat(outside.get("/v1/models", "Sec-WebSocket-Protocol", "realtime, segue-key.YS9iPQ")
                            .status())
                    .isEqualTo(200);
        }
    }

    @Test
    void aFullStageIsA429AndALostOneFailsHealthByName() {
        String yaml =
                FakeStages.YAML.replace("llamacpp.text.v1", "llamacpp.text.v1, max_num_seqs: 1, max_queue_length: 0");
        try (FakeMesh small = new FakeMesh(yaml, Map.of())) {
            Http outside = new Http(small.httpPort());
            Gate gate = small.stages.thinker.holdAfter(1);
            var first = outside.start(CHAT, everything(false));
            gate.awaitReached();

            var second = outside.post(CHAT, everything(true));
            gate.open();

            second.assertRefused(429, "thinker is full");
            assertThat(second.header("Retry-After")).isEqualTo("1");
            assertThat(first.join().status()).isEqualTo(200);

            small.stages.replicas(StageRole.TALKER).removeFirst().close();
            awaitStatus(small.switchboard(), status -> !Pipelines.allReady(status));
            outside.get("/health").assertRefused(503, "talker");
            assertThat(outside.get("/live").status()).isEqualTo(200);
        }
    }

    @Test
    void thePageHasAStrictPolicyAndServesNothingElse() {
        assertThat(http.get("/").header("Content-Security-Policy"))
                .contains("default-src 'none'")
                .doesNotContain("unsafe");
        assertThat(http.get("/web/..%2Fsegue-gateway.properties").status()).isEqualTo(404);
    }

    private String statusLine(String request) throws IOException {
        try (Socket socket = http.raw(request)) {
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
        }
    }

    private static String head(String host, int length) {
        return "POST " + CHAT + " HTTP/1.1\r\nHost: " + host + "\r\nContent-Length: " + length + "\r\n\r\n";
    }

    private static String everything(boolean stream) {
        return """
                {'stream': %s, 'modalities': ['text', 'audio'], 'messages': [{'role': 'user', 'content': [
                  {'type': 'image_url', 'image_url': {'url': '%s'}}, {'type': 'input_audio', 'input_audio': {'data': '%s'}}]}]}""".formatted(stream, base64("A red\nround thing."), base64("It is\na ball."));
    }
}
