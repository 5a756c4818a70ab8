package dev.segue.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.segue.client.Parts;
import dev.segue.client.Requests;
import dev.segue.client.SegueClient;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.launcher.Mesh;
import dev.segue.models.ModelStore;
import dev.segue.models.Progress;
import dev.segue.text.gguf.GgufFile;
import dev.segue.v1.End;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GatewayServiceGrpc;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.Part;
import dev.segue.v1.ReplicaStatus;
import dev.segue.v1.Sampling;
import dev.segue.v1.Voice;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("models")
class ExternalEnginesTest {
    private static final GenerateRequest CAPITAL = ask(Parts.text("What is the capital of France? Answer in one word."))
            .build();
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    @TempDir
    Path folder;

    @Test
    void aPinnedLlamaServerAnswersInOneEventAndSharesItsStagesFate() throws Exception {
        Path server = Programs.require("llama-server");
        Path model = preparedModel();
        Path config = SharedMesh.config(
                """
                pipeline: text
                async_chunk: false
                stages:
                  - stage_id: 0
                    backend: {name: external.llamacpp.text.v1, model_file: '%s', model_sha256: '%s', server_bin: '%s', \
                server_sha256: '%s', log_file: '%s', device: cpu, expected_device_name: null, context_tokens: 4096, \
                max_new_tokens: 96, max_io_bytes: 1048576, memory_overhead_bytes: 2147483648}
                    resource_budget: {capacities: {host_ram: 12884901888}, demands: {host_ram: 4294967296}}
                """.formatted(model, sha256(model), server, sha256(server), folder.resolve("server.log")));

        try (Mesh mesh = Mesh.start(config);
                SegueClient client = SegueClient.connect(mesh.grpcAddress())) {
            List<GenerateResponse> events = events(client, CAPITAL);
            assertThat(events).hasSize(1);
            assertSays(events.getFirst().getEnd(), "paris");
            ExecutionPlan first = replica(client).getExecutionPlan();
            assertThat(first.getObservedDevice()).isEqualTo("cpu");
            assertThat(first.getModelHashesMap()).containsValues(sha256(model), sha256(server));

            ProcessHandle.of(first.getWorkerPid()).orElseThrow().destroyForcibly();
            ReplicaStatus second = awaitReplacement(client, first);
            assertSays(client.generate(CAPITAL), "paris");

            ProcessHandle engine =
                    ProcessHandle.of(second.getExecutionPlan().getWorkerPid()).orElseThrow();
            ProcessHandle.of(second.getPid()).orElseThrow().destroyForcibly();
            awaitReplacement(client, second.getExecutionPlan());
            assertThat(engine.isAlive()).isFalse();
        }
    }

    @Test
    void aCommandStartsTheServerUnderALease() throws Exception {
        Path server = Programs.require("llama-server");
        Path model = preparedModel();
        Path config = SharedMesh.config("""
                gateway: {liveness_timeout: 15}
                stages:
                  - backend:
                      name: external.openai.v1
                      base_url: http://127.0.0.1:%1$d/v1
                      model: smolvlm
                      api_key_env: LLAMA_API_KEY
                      command: ['%2$s', -m, '%3$s', --port, %1$d, -c, 1024, -t, 1, --cache-ram, 0]
                      artifact_sha256: {'%3$s': '%4$s'}
                    resource_budget: {demands: {host_ram: 2GiB}}
                """.formatted(Programs.freePort(), server, model, sha256(model)));

        ProcessHandle engine;
        try (Mesh mesh = Mesh.start(config);
                SegueClient client = SegueClient.connect(mesh.grpcAddress())) {
            End end = client.generate(CAPITAL);
            assertSays(end, "paris");
            assertThat(client.generate(CAPITAL).getUsage().getCachedTokens())
                    .isEqualTo(end.getUsage().getPromptTokens() - 1);
            assertThat(client.status().getLedger().getReservedMap()).containsEntry("host_ram", 2L << 30);
            engine = ProcessHandle.of(replica(client).getExecutionPlan().getWorkerPid())
                    .orElseThrow();
            assertThat(engine.info().command().orElseThrow()).endsWith("llama-server");
        }
        assertThat(engine.isAlive()).isFalse();
    }

    @Test
    void aSecondSegueHearsSeesAndSpeaksAsOneStage() throws IOException {
        Path config = SharedMesh.config("""
                gateway: {liveness_timeout: 15}
                stages:
                  - backend: {name: external.openai.v1, base_url: 'http://%s/v1', model: omni, speaks: true}
                """.formatted(SharedMesh.get().httpAddress()));

        try (Mesh mesh = Mesh.start(config);
                SegueClient outer = SegueClient.connect(mesh.grpcAddress());
                SegueClient inner = SegueClient.connect(SharedMesh.get().grpcAddress())) {
            ByteString question = speech(events(
                    inner,
                    Requests.say("What is the dominant color in the image? Answer in one word.")
                            .setSampling(Sampling.newBuilder().setSeed(1))
                            .build()));
            GenerateRequest request = ask(redImage(), Parts.pcm(question.toByteArray(), 24_000))
                    .setVoice(Voice.getDefaultInstance())
                    .build();

            List<GenerateResponse> relayed = events(outer, request);

            End end = relayed.getLast().getEnd();
            assertThat(end.getText()).containsIgnoringCase("red");
            assertThat(end.getAudioMetadata().getPcmFrames())
                    .isPositive()
                    .isEqualTo(speech(relayed).size() / 2);
            assertThat(speech(relayed)).isEqualTo(speech(events(inner, request)));
        }
    }

    private static GenerateRequest.Builder ask(Part... parts) {
        return Requests.ask(parts)
                .setSampling(Sampling.newBuilder().setTemperature(0).setSeed(1));
    }

    private static List<GenerateResponse> events(SegueClient client, GenerateRequest request) {
        List<GenerateResponse> events = new ArrayList<>();
        GatewayServiceGrpc.newBlockingStub(client.channel()).generate(request).forEachRemaining(events::add);
        return events;
    }

    private static ByteString speech(List<GenerateResponse> events) {
        return ByteString.copyFrom(
                events.stream().map(event -> event.getAudio().getPcm()).toList());
    }

    private static void assertSays(End end, String word) {
        assertThat(end.getFinishReason()).as("%s", end).isEqualTo(FinishReason.FINISH_REASON_STOP);
        assertThat(end.getText()).matches("(?i)" + word + "\\.?");
    }

    private static ReplicaStatus replica(SegueClient client) {
        return client.status().getStages(0);
    }

    private static ReplicaStatus awaitReplacement(SegueClient client, ExecutionPlan old) {
        return await().atMost(PATIENCE)
                .ignoreException(IndexOutOfBoundsException.class)
                .until(
                        () -> replica(client),
                        replica -> replica.getState().equals("ready")
                                && replica.getExecutionPlan().getWorkerGeneration() > old.getWorkerGeneration());
    }

    private static Path preparedModel() {
        ModelSpec source = ModelSpec.of("HuggingFaceTB/SmolVLM-500M-Instruct");
        return GgufFile.of(ModelStore.fromEnvironment(), source, Progress.NONE)
                .shards()
                .getFirst();
    }

    private static Part redImage() throws IOException {
        BufferedImage image = new BufferedImage(96, 96, BufferedImage.TYPE_INT_RGB);
        var graphics = image.createGraphics();
        graphics.setColor(Color.RED);
        graphics.fillRect(0, 0, 96, 96);
        ByteString.Output png = ByteString.newOutput();
        ImageIO.write(image, "png", png);
        return Parts.image(png.toByteString().toByteArray());
    }

    private static String sha256(Path file) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        try (InputStream in = new DigestInputStream(Files.newInputStream(file), digest)) {
            in.transferTo(OutputStream.nullOutputStream());
        }
        return HexFormat.of().formatHex(digest.digest());
    }
}
