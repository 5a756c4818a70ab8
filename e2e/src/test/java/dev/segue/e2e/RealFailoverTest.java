package dev.segue.e2e;

import static dev.segue.client.Parts.text;
import static dev.segue.e2e.Samples.ask;
import static dev.segue.e2e.Statuses.awaitBusy;
import static dev.segue.e2e.Statuses.awaitStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.segue.client.Parts;
import dev.segue.client.Reply;
import dev.segue.client.Requests;
import dev.segue.client.SegueClient;
import dev.segue.e2e.Samples.Streamed;
import dev.segue.launcher.Mesh;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.ReplicaStatus;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.StageTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Kills and freezes real stage processes in mid-reply, in a mesh with two replicas of each. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RealFailoverTest {
    enum Signal {
        STOP,
        KILL
    }

    private static Mesh mesh;
    private static SegueClient client;

    @BeforeAll
    static void start() {
        mesh = Mesh.start(SharedMesh.config("gateway: {liveness_timeout: 2, drain_timeout: 1}\n"
                + SharedMesh.STAGES.replace("backend:", "replicas: 2, backend:")));
        client = SegueClient.connect(mesh.grpcAddress());
    }

    @AfterAll
    static void stop() {
        client.close();
        mesh.close();
    }

    @ParameterizedTest
    @EnumSource
    void theTalkerGoesOnFromTheVeryNextSample(Signal signal) {
        GenerateRequest.Builder request = Requests.say(Samples.STORY.repeat(2)).setSampling(Samples.GREEDY);
        Streamed undisturbed = Samples.stream(client, request);

        Streamed moved = disturb(request, "talker", signal, GenerateResponse::hasAudio);

        assertThat(moved.pcm()).isEqualTo(undisturbed.pcm());
    }

    @Test
    void kokoroGoesOnFromTheVeryNextSampleToo() {
        String voices = System.getenv("SEGUE_TEST_KOKORO_VOICES");
        assumeTrue(voices != null, "SEGUE_TEST_KOKORO_VOICES is not set");
        String yaml =
                "{gateway: {liveness_timeout: 15}, stages: [{replicas: 2, backend: {name: onnx.kokoro.v1, voices: ['%s/af_heart.bin']}}]}"
                        .formatted(voices);
        GenerateRequest.Builder request = Requests.say("Unquestionably, the boats come home before the storm.")
                .setSampling(Samples.GREEDY);
        try (Mesh own = Mesh.start(SharedMesh.config(yaml));
                SegueClient caller = SegueClient.connect(own.grpcAddress())) {
            assertThat(disturb(caller, request, "talker", "KILL", GenerateResponse::hasAudio)
                            .pcm())
                    .isEqualTo(Samples.stream(caller, request).pcm());
        }
    }

    @ParameterizedTest
    @EnumSource
    void theThinkerGoesOnFromTheTokensAlreadySent(Signal signal) {
        GenerateRequest.Builder request = ask(text(Samples.LONG_QUESTION));
        request.getSamplingBuilder().setMaxNewTokens(90);

        Streamed moved =
                disturb(request, "thinker", signal, event -> event.getText().contains("4"));

        assertThat(moved.text())
                .contains(
                        IntStream.rangeClosed(1, 20).mapToObj(Integer::toString).collect(Collectors.joining(", ")));
        assertThat(moved.end().getUsage().getCompletionTokens()).isEqualTo(90);
    }

    @Test
    void aThinkerThatIsToldToStopHandsOverAReplyUnderAGrammar() {
        String schema =
                "{\"type\": \"array\", \"items\": {\"type\": \"integer\", \"minimum\": 1, \"maximum\": 99}, \"minItems\": 60, \"maxItems\": 60}";
        GenerateRequest.Builder request = ask(text(Samples.LONG_QUESTION))
                .setFormat(ReplyFormat.newBuilder().setJsonSchema(schema));

        Streamed moved = disturb(
                client, request, "thinker", "TERM", event -> event.getText().contains(","));

        assertThat(moved.text().replaceAll("\\s", "")).matches("\\[\\d\\d?(,\\d\\d?){59}]");
    }

    @ParameterizedTest
    @EnumSource
    void theTranscriberRunsAgain(Signal signal) {
        GenerateRequest.Builder request =
                Requests.transcribe(Parts.recording(Samples.spoken(client, Samples.STORY.repeat(3))));
        Streamed undisturbed = Samples.stream(client, request);

        Streamed moved = disturb(request, "transcriber", signal, null);

        assertThat(moved.end().getTranscripts(0).getText())
                .contains("bridge")
                .isEqualTo(undisturbed.end().getTranscripts(0).getText());
    }

    @ParameterizedTest
    @EnumSource
    void visionRunsAgain(Signal signal) {
        GenerateRequest.Builder request =
                ask(Samples.tiledNoise(signal.name().hashCode(), 64, 600), text("Describe this."));
        request.getSamplingBuilder().setMaxNewTokens(1);

        Streamed moved = disturb(request, "vision", signal, null);

        assertThat(moved.end().getUsage().getPromptTokens())
                .isEqualTo(Samples.stream(client, request).end().getUsage().getPromptTokens());
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void childrenComeBackAndDieWithAKilledGateway() {
        var status = awaitStatus(client, Statuses::allReady);
        assertThat(status.getLedger().getOwnersList()).hasSize(8);
        assertThat(status.getLedger().getQuarantinedList()).isEmpty();
        List<ProcessHandle> children = Statuses.pids(status).stream()
                .map(pid -> ProcessHandle.of(pid).orElseThrow())
                .toList();

        ProcessHandle.of(mesh.pid()).orElseThrow().destroyForcibly();

        assertThat(children).allSatisfy(child -> assertThat(child.onExit()).succeedsWithin(Duration.ofMinutes(1)));
    }

    private static Streamed disturb(
            GenerateRequest.Builder request, String role, Signal signal, Predicate<GenerateResponse> after) {
        return disturb(client, request, role, signal.name(), after);
    }

    /** Signals the busy replica once an event matches {@code after}, or as soon as it is busy if that is null. */
    private static Streamed disturb(
            SegueClient client,
            GenerateRequest.Builder request,
            String role,
            String signal,
            Predicate<GenerateResponse> after) {
        awaitStatus(client, status -> Statuses.allReady(status) && Statuses.holdsNothing(status));
        int replicas = client.status().getStagesCount();
        List<GenerateResponse> events = new ArrayList<>();
        try (Reply reply = client.stream(request.build())) {
            Iterator<GenerateResponse> stream = reply.iterator();
            while (after != null && events.stream().noneMatch(after)) {
                events.add(stream.next());
            }
            ReplicaStatus victim = awaitBusy(client, role);
            signal(signal, victim);
            try {
                assertThat(client.status().getStagesList())
                        .as("the status answers meanwhile")
                        .hasSize(replicas);
                stream.forEachRemaining(events::add);
            } finally {
                signal("CONT", victim);
            }
        }
        Streamed moved = new Streamed(events);
        assertThat(moved.end().getFinishReason())
                .as(moved.end().getFailure().getMessage())
                .isIn(FinishReason.FINISH_REASON_STOP, FinishReason.FINISH_REASON_LENGTH);
        assertThat(moved.end().getStageTimesList())
                .filteredOn(time -> time.getFailovers() > 0)
                .extracting(StageTime::getRole)
                .contains(role);
        return moved;
    }

    private static void signal(String name, ReplicaStatus replica) {
        Programs.attempt(Programs.ROOT, Map.of(), List.of("sh", "-c", "kill -" + name + " " + replica.getPid()));
    }
}
