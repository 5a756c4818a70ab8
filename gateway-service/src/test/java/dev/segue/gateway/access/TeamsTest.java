package dev.segue.gateway.access;

import static dev.segue.gateway.testing.Pipelines.*;
import static dev.segue.gateway.testing.Pipelines.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Http;
import dev.segue.gateway.testing.Logged;
import dev.segue.gateway.testing.Realtime;
import dev.segue.gateway.testing.Requests;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.operations.Secret;
import dev.segue.v1.FailureCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TeamsTest {
    private static final String CHAT = "/v1/chat/completions";
    private static final String ASK = "{'model': '%s', 'messages': [{'role': 'user', 'content': 'Hello.'}]}";
    private static final String[] SHOP = {"Authorization", "Bearer shop-key"};
    private static final String[] DESK = {"Authorization", "Bearer desk-key"};
    private static final String[] ADMIN = {"Authorization", "Bearer admin-key"};
    private static final String KEYS = """
            keys:
              - {name: shop, sha256: %s}
              - {name: desk, sha256: %s, pipelines: [brief], max_requests: 1, max_sessions: 1}
            """.formatted(digest("shop-key"), digest("desk-key"));

    @AutoClose
    private FakeMesh mesh;

    private Http http;
    private Path file;

    @BeforeEach
    void serve(@TempDir Path folder) throws IOException {
        file = Files.writeString(folder.resolve("keys.yaml"), KEYS);
        String yaml = FakeStages.YAML
                .replace(
                        "pipeline: omni",
                        "pipelines: [{name: full, stages: [0, 1, 2, 3]}, {name: brief, stages: [2, 3]}]")
                .replace("liveness_timeout", "keys_file: '" + file + "', liveness_timeout");
        mesh = new FakeMesh(yaml, Map.of("SEGUE_API_KEY", "admin-key"));
        http = new Http(mesh.httpPort());
    }

    @Test
    void aKeyHasOnlyItsOwnPipelines() {
        http.post(CHAT, ASK.formatted("full")).assertRefused(401, "API key");
        http.post(CHAT, ASK.formatted("full"), "Authorization", "Bearer " + digest("shop-key"))
                .assertRefused(401, "API key");
        http.post(CHAT, ASK.formatted("full"), DESK).assertRefused(403, "desk");

        assertThat(http.post(CHAT, ASK.formatted("gpt-4o"), DESK).status()).isEqualTo(200);
        assertThat(http.get("/v1/models", DESK).text()).contains("brief").doesNotContain("full");
    }

    @Test
    void aKeySeesAndAbortsOnlyItsOwnRequests() {
        Gate gate = mesh.stages.thinker.holdAfter(1);
        try (ReplyStream _ = mesh.switchboard()
                .pipeline(team("shop"), "")
                .start(Requests.everything().setRequestId("mine").build(), TurnOptions.STREAMED)) {
            gate.awaitReached();

            http.post("/segue/requests/mine/abort", "", DESK).assertRefused(404, "mine");
            assertThat(http.get("/segue/status", DESK).at("/requests")).isEqualTo("0");
            assertThat(http.get("/segue/status", DESK).json().findValues("active"))
                    .allMatch(active -> active.asInt() == 0);
            http.get("/metrics", DESK).assertRefused(403, "SEGUE_API_KEY");
            assertThat(http.get("/segue/status", SHOP).at("/requests")).isEqualTo("1");
            assertThat(http.post("/segue/requests/mine/abort", "", SHOP).at("/aborted"))
                    .isEqualTo("true");
        }
    }

    @Test
    void aKeyIsHeldToItsLimits() {
        Gate gate = mesh.stages.thinker.holdAfter(1);
        CompletableFuture<Http.Answer> running = http.start(CHAT, ASK.formatted("brief"), DESK);
        gate.awaitReached();
        http.post(CHAT, ASK.formatted("brief"), DESK).assertRefused(429, "max_requests");
        gate.open();
        assertThat(running.join().status()).isEqualTo(200);
        assertThat(http.post(CHAT, ASK.formatted("brief"), DESK).status()).isEqualTo(200);

        try (Realtime open = new Realtime(mesh.httpPort(), "brief", "desk-key");
                Realtime other = new Realtime(mesh.httpPort(), "brief", "shop-key")) {
            open.until("session.created");
            other.until("session.created");
            try (Realtime second = new Realtime(mesh.httpPort(), "brief", "desk-key")) {
                assertThat(second.until("error").at("/error/message").asString())
                        .contains("desk", "max_sessions");
            }
        }
    }

    @Test
    void aFloodOnAKeyWithoutLimitsDoesNotGetAnotherRefused() {
        List<Gate> gates =
                IntStream.range(0, 64).mapToObj(mesh.stages.thinker::holdAfter).toList();
        List<CompletableFuture<Http.Answer>> flood = Stream.generate(
                        () -> http.start(CHAT, ASK.formatted("brief"), SHOP))
                .limit(60)
                .toList();
        await().until(() -> flood.stream().filter(CompletableFuture::isDone).count()
                        + mesh.switchboard().liveRequests().size()
                == flood.size());
        int admitted = mesh.switchboard().liveRequests().size();

        CompletableFuture<Http.Answer> other = http.start(CHAT, ASK.formatted("brief"), DESK);
        await().until(() -> other.isDone() || mesh.switchboard().liveRequests().size() > admitted);
        gates.forEach(Gate::open);

        assertThat(other.join().status()).isEqualTo(200);
        assertThat(flood).extracting(answer -> answer.join().status()).containsOnly(200, 429);
    }

    @Test
    void stagesLogsAndMetricsKnowTheKeyByItsName() {
        try (Logged log = new Logged()) {
            http.post(CHAT, ASK.formatted("brief"), DESK);

            assertThat(mesh.stages.thinker.cacheScopes()).containsExactly("desk");
            assertThat(log.upTo("finish=stop").getLast())
                    .contains("key=desk", "pipeline=brief")
                    .doesNotContain("desk-key");
            assertThat(http.get("/metrics", ADMIN).text())
                    .contains("segue_requests_total{finish=\"stop\",key=\"desk\",pipeline=\"brief\"} 1.0");
        }
    }

    @Test
    void aKeyThatLeavesTheFileLosesItsSessionsAndANewOneWorks() throws IOException {
        try (Realtime session = new Realtime(mesh.httpPort(), "brief", "desk-key")) {
            session.until("session.created");
            Files.writeString(file, KEYS.replace(digest("desk-key"), digest("new-key")));
            session.closed.join();
        }
        http.get("/v1/models", DESK).assertRefused(401, "API key");
        assertThat(http.get("/v1/models", "Authorization", "Bearer new-key").status())
                .isEqualTo(200);
    }

    @Test
    void aFileThatIsBrokenHalfWrittenOrGoneLeavesTheKeysAsTheyWere() throws IOException {
        Keyring keyring = new Keyring(mesh.stages.plan(), Map.of());
        Files.writeString(file, "keys:\n");
        keyring.poll();
        Files.writeString(file, "keys: [{name: ");
        keyring.poll();
        keyring.poll();
        Files.delete(file);
        keyring.poll();

        assertThat(keyring.identify("Bearer shop-key").name()).isEqualTo("shop");
        assertRefused(() -> keyring.identify("Bearer "), FailureCode.FAILURE_CODE_UNAUTHENTICATED, "wrong");
    }

    private static String digest(String key) {
        return new Secret(key).digest();
    }
}
