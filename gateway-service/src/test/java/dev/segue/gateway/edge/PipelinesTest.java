package dev.segue.gateway.edge;

import static dev.segue.gateway.testing.Requests.*;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterators;
import dev.segue.gateway.testing.FakeFilter;
import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Http;
import dev.segue.gateway.testing.Realtime;
import dev.segue.v1.GatewayServiceGrpc;
import dev.segue.v1.StageTime;
import dev.segue.v1.ThinkStart;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PipelinesTest {
    private static final String YAML = FakeStages.withFilters("before").replace("pipeline: omni", """
            pipelines:
              - {name: guide, stages: [0, 1, 2, 3]}
              - name: support
                stages: [0, 4, 5, 3]
                system_prompt: You answer for the shop.
                voice: en_GB-second-medium
                sampling: {temperature: 0.25, max_new_tokens: 50}""")
            + "  - {stage_id: 5, endpoint: '127.0.0.1:1', backend: {name: llamacpp.text.v1, model: fake/other}}\n";

    private static final String SPOKEN =
            "{'model': '%s', 'stream': true, 'modalities': ['audio'], 'messages': [%s{'role': 'user', 'content': 'Hello.'}]%s}";

    @AutoClose
    private static final FakeMesh mesh = new FakeMesh(YAML, Map.of("SEGUE_MESH_SECRET", "for stages only"));

    private final Http http = new Http(mesh.httpPort());

    @Test
    void theyAreListedAsModels() {
        assertThat(http.get("/v1/models")
                        .json()
                        .get("data")
                        .valueStream()
                        .map(model -> model.get("id").asString()))
                .containsExactly("guide", "support");
    }

    @Test
    void aPipelineBringsItsInstructionsVoiceAndSampling() {
        assertThat(http.post("/v1/chat/completions", SPOKEN.formatted("support", "", ""))
                        .pieces("/model"))
                .containsOnly("support");

        ThinkStart start = mesh.stages.thinker.starts().getLast();
        assertThat(start.getConversation().getMessages(0).getParts(0).getText()).isEqualTo("You answer for the shop.");
        assertThat(start.getSampling().getTemperature()).isEqualTo(0.25f);
        assertThat(start.getSampling().getMaxNewTokens()).isEqualTo(50);
        assertThat(mesh.stages.talker.starts().getLast().getVoice()).isEqualTo("en_GB-second-medium");
    }

    @Test
    void aRequestsOwnChoicesWin() {
        http.post(
                "/v1/chat/completions",
                SPOKEN.formatted(
                        "support",
                        "{'role': 'system', 'content': 'Mine.'}, ",
                        ", 'temperature': 0, 'audio': {'format': 'pcm16', 'voice': 'en_US-first-medium'}"));

        ThinkStart start = mesh.stages.thinker.starts().getLast();
        assertThat(start.toString()).contains("Mine.").doesNotContain("shop");
        assertThat(start.getSampling().getTemperature()).isZero();
        assertThat(mesh.stages.talker.starts().getLast().getVoice()).isEqualTo("en_US-first-medium");
    }

    @Test
    void aNameThatIsNoPipelinesGetsTheFirst() {
        http.post("/v1/chat/completions", SPOKEN.formatted("gpt-4o", "", ""));

        assertThat(mesh.stages.thinker.starts().getLast().getConversation().getMessagesList())
                .hasSize(1);
        assertThat(mesh.stages.talker.starts().getLast().getVoice()).isEqualTo("en_US-first-medium");
    }

    @Test
    void speechAndTranscriptionFollowTheModel() {
        mesh.stages.filter(4).answerWith(FakeFilter::redact);
        http.post("/v1/audio/speech", "{'model': 'support', 'input': 'Hello.', 'voice': 'alloy'}");

        assertThat(mesh.stages.talker.starts().getLast().getVoice()).isEqualTo("en_GB-second-medium");
        assertThat(http.transcribe("Hello.", "model", "support").at("/text")).isEqualTo("Hello.");
    }

    @Test
    void overGrpcEachPipelineUsesItsOwnThinkerAndTheOneTalker() {
        ManagedChannel channel = ManagedChannelBuilder.forAddress("127.0.0.1", mesh.grpcPort())
                .usePlaintext()
                .build();
        try {
            Map.of("guide", List.of(2, 3), "support", List.of(3, 4, 5))
                    .forEach((name, stageIds) -> assertThat(
                                    Iterators.getLast(GatewayServiceGrpc.newBlockingStub(channel)
                                                    .generate(askAloud(text("Hello."))
                                                            .setModel(name)
                                                            .build()))
                                            .getEnd()
                                            .getStageTimesList())
                            .extracting(StageTime::getStageId)
                            .isEqualTo(stageIds));
        } finally {
            channel.shutdownNow();
        }
    }

    @Test
    void aRealtimeSessionFollowsTheModelInItsUrl() {
        try (Realtime client = new Realtime(mesh.httpPort(), "support", "any")) {
            assertThat(client.until("session.created").at("/session/model").asString())
                    .isEqualTo("support");
            client.send(
                    "{'type': 'conversation.item.create', 'item': {'role': 'user', 'content': [{'type': 'input_text', 'text': 'Hi.'}]}}");
            client.send("{'type': 'response.create'}");
            client.until("response.done");
        }
        assertThat(mesh.stages.thinker.starts().getLast().toString()).contains("You answer for the shop.");
        assertThat(mesh.stages.talker.starts().getLast().getVoice()).isEqualTo("en_GB-second-medium");
    }

    @Test
    void aFilterIsToldThePipelineAndNeverTheMeshsSecret() {
        http.post("/v1/chat/completions", SPOKEN.formatted("support", "", ""));

        assertThat(mesh.stages.filter(4).asked.getLast().getPipeline()).isEqualTo("support");
        assertThat(mesh.stages.filter(4).headers)
                .isNotEmpty()
                .allSatisfy(sent ->
                        assertThat(sent.keys()).isSubsetOf("content-type", "user-agent", "grpc-accept-encoding"));
    }
}
