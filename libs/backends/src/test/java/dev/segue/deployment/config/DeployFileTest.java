package dev.segue.deployment.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.PipelinePlan;
import dev.segue.talker.backend.cloning.LlamaSpeechBackend;
import dev.segue.text.backend.bundled.LlamaBackend;
import dev.segue.text.backend.llamaserver.LlamaServerBackend;
import dev.segue.text.backend.openai.OpenAiBackend;
import dev.segue.text.external.PinnedFile;
import dev.segue.vision.backend.pixels.PixelsBackend;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeployFileTest {
    private static final String THINKER = """
            pipeline: café
            stages:
              - stage_id: 4
                backend:
                  name: llamacpp.text.v1
                  model: my models/../my models/a b.gguf
                  system_prompt: |
                    One.
                    Two.
            """;

    @TempDir
    private Path folder;

    @Test
    void theDefaultPipelineHasAllFourRoles() {
        DeployFile file = DeployFile.read(null);

        assertThat(file.stages())
                .extracting(StageEntry::role)
                .containsExactly(StageRole.TRANSCRIBER, StageRole.VISION, StageRole.THINKER, StageRole.TALKER);
        assertThat(file.pipelines()).containsExactly(PipelinePlan.of("omni", List.of(0, 1, 2, 3)));
        assertThat(file.asyncChunk()).isTrue();
    }

    @Test
    void readsFilesAsWindowsSavesThem() throws IOException {
        String saved = "\ufeff" + THINKER.replace("\n", "\r\n");
        Path file = folder.resolve("my deploy.yaml");
        for (DeployFile read : List.of(
                DeployFile.read(Files.writeString(file, saved)),
                DeployFile.read(Files.writeString(file, saved, UTF_16LE)),
                DeployFile.parse(saved, folder))) {
            LlamaBackend thinker = (LlamaBackend) read.stages().getFirst().backend();
            assertThat(read.pipelines().getFirst().name()).isEqualTo("café");
            assertThat(thinker.model().source()).isEqualTo(folder + "/my models/a b.gguf");
            assertThat(thinker.systemPrompt()).isEqualTo("One.\nTwo.\n");
        }
        assertThatThrownBy(() -> DeployFile.read(Files.writeString(file, THINKER, ISO_8859_1)))
                .hasMessageContaining("Save it as UTF-8");
    }

    @Test
    void anUnknownKeyGetsItsLineAndASuggestion() {
        assertThatThrownBy(() -> DeployFile.parse(THINKER.replace("system_prompt", "sytem_promt"), folder))
                .hasMessage("deploy.yaml, line 7: unknown key 'sytem_promt' for backend llamacpp.text.v1."
                        + " Did you mean 'system_prompt'?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            asyncChunk: true                                                  | Did you mean 'async_chunk'
            zzz: 1                                                            | The keys here are pipeline,
            {pipeline: a, pipeline: b}                                        | 'pipeline' is given twice
            pipeline: a                                                       | stages is required
            stages: []                                                        | at least one stage
            stages: {backend: {name: pixels.v1}}                              | must be a list
            stages: [{backend: {name: pixels.v1}                              | line 1: this is not valid YAML
            `# nothing`                                                       | is empty
            stages: [{backend: {nmae: pixels.v1}}]                            | Did you mean 'name'
            stages: [{backend: {name: onnx.whisper}}]                         | Did you mean 'onnx.whisper.v1'
            stages: [{backend: {name: pixels.v1}, max_num_seqs: 1}]           | belongs under a stage's backend
            stages: [{backend: {name: pixels.v1, replicas: 2}}]               | belongs directly in a stage
            stages: [{backend: {name: pixels.v1, threads: 0}}]                | from 1 to 1024, not '0'
            stages: [{backend: {name: pixels.v1, max_io_bytes: 2G}}]          | such as 512MiB or 2GiB, not '2G'
            stages: [{backend: {name: pixels.v1, max_io_bytes: 1, max_input_bytes: 2}}] | at least max_input_bytes
            stages: [{backend: {name: pixels.v1}, endpoint: 'a:1', replicas: 1}] | not both
            stages: [{backend: {name: pixels.v1}, endpoint: thinker}]         | HOST:PORT
            stages: [{backend: {name: pixels.v1}}, {backend: {name: pixels.v1}}] | both a vision
            stages: [{backend: {name: pixels.v1}}, {stage_id: 0, backend: {name: onnx.piper.v1}}] | used twice
            stages: [{backend: {name: pixels.v1}, resource_budget: {demands: {host-ram: 1}}}] | Did you mean 'host_ram'
            stages: [{backend: {name: onnx.piper.v1, device: gpu}}]           | cpu, cuda or cuda:N
            stages: [{backend: {name: external.llamacpp.text.v1, modle_file: a}}] | Did you mean 'model_file'
            stages: [{backend: {name: external.llamacpp.text.v1, model_file: a, model_sha256: abc}}] | 64 hexadecimal
            stages: [{backend: {name: external.openai.v1, model: m, command: vllm serve}}] | a list of words
            """)
    void namesWhatIsWrong(String yaml, String message) {
        assertThatThrownBy(() -> DeployFile.parse(yaml, folder))
                .isInstanceOf(DeploymentException.class)
                .hasMessageContaining(message);
    }

    @Test
    void neverRepeatsAKeyThatWasPutInTheFile() {
        for (String settings :
                List.of("base_url: 'http://me:s3cret@host/v1'", "base_url: 'http://host', api_key_env: sk-s3cret")) {
            assertThatThrownBy(() -> backend("name: external.openai.v1, model: m, " + settings))
                    .hasMessageContaining("api_key_env")
                    .hasMessageNotContaining("s3cret");
        }
    }

    @ParameterizedTest
    @CsvSource({"1024,1024", "2GiB,2147483648", "1.5 gib,1610612736", "512Mi,536870912", "2GB,2000000000", "1_000,1000"
    })
    void readsSizes(String written, long bytes) {
        assertThat(stage("name: pixels.v1, memory_overhead_bytes: " + written).overheadBytes())
                .isEqualTo(bytes);
    }

    @Test
    void aSplitModelNeedsAPinForEachOfItsFiles() {
        String split =
                "name: external.llamacpp.text.v1, server_bin: ./server, model_file: m-00001-of-00002.gguf, model_sha256: ";
        String first = "a".repeat(64);
        String second = "b".repeat(64);

        assertThat(((LlamaServerBackend) backend(split + List.of(first, second))).shards())
                .containsExactly(
                        new PinnedFile(folder.resolve("m-00001-of-00002.gguf"), first),
                        new PinnedFile(folder.resolve("m-00002-of-00002.gguf"), second));
        assertThatThrownBy(() -> backend(split + first)).hasMessageContaining("each of the model's 2 files");
    }

    @Test
    void aClonedVoicesRecordingIsFoundBesideTheFile() {
        String voices =
                "name: llamacpp.speech.v1, model: tts.gguf, language: de, voices: [{name: ada, reference: ada.wav}, %s]";

        assertThat(((LlamaSpeechBackend) backend(voices.formatted("{name: bo, language: pt_BR}"))).voices())
                .containsExactly(
                        new LlamaSpeechBackend.Named("ada", folder.resolve("ada.wav"), "de"),
                        new LlamaSpeechBackend.Named("bo", null, "pt-BR"));
        assertThatThrownBy(() -> backend(voices.formatted("{name: ada}"))).hasMessageContaining("Two voices are named");
    }

    @Test
    void aFolderBesideTheFileWinsOverTheHub() throws IOException {
        assertThat(((LlamaBackend) backend("name: llamacpp.text.v1, model: me/tuned@v2"))
                        .model()
                        .source())
                .isEqualTo("me/tuned@v2");

        Files.createDirectories(folder.resolve("me/tuned"));
        assertThat(((LlamaBackend) backend("name: llamacpp.text.v1, model: me/tuned"))
                        .model()
                        .source())
                .isEqualTo(folder + "/me/tuned");
    }

    @Test
    void limitsThatAreLeftOutGiveWayToStatedOnes() {
        assertThat(stage("name: pixels.v1, max_io_bytes: 1MiB").limits().maxInputBytes())
                .isEqualTo(1 << 20);
        assertThat(stage("name: pixels.v1, max_input_bytes: 100MiB").limits().bytesInFlight())
                .isEqualTo(200 << 20);
    }

    @Test
    void readsAWholePipelineAroundAnotherServer() {
        String digits = "1".repeat(64);
        DeployFile file = DeployFile.parse("""
                async_chunk: no
                init_timeout: 2m
                stage_init_timeout: 90
                request_timeout_s: 60
                gateway:
                  liveness_timeout: 1500ms
                  stalled_client_timeout: 5
                  drain_timeout: 7s
                  max_request_bytes: 1MiB
                  image_url_hosts: Images.Example.com
                  allowed_origins: [https://app.example.com/]
                  peers: dns:///gateways:9090
                  history_tokens: 500
                  max_sessions: 3
                stages:
                  - stage_id: 5
                    backend:
                      name: external.openai.v1
                      base_url: http://127.0.0.1:8000/
                      model: m
                      command: [bin/serve, --fraction, 0.90]
                      artifact_sha256: {weights.bin: %s}
                      request_timeout_s: 10
                    resource_budget: &budget {capacities: {host_ram: 8GiB}}
                  - stage_id: 2
                    backend: {name: onnx.idefics3.v1, model: any/model, max_side: 1024, max_pixels: 99}
                    endpoint: [a:1, "[::1]:2"]
                    resource_budget: {<<: *budget}
                """.formatted(digits), folder);

        StageEntry vision = file.stages().getFirst();
        StageEntry thinker = file.stages().getLast();
        assertThat(vision.backend()).isEqualTo(new PixelsBackend(1024, 99));
        assertThat(vision.endpoints()).containsExactly("a:1", "[::1]:2");
        assertThat(vision.replicas()).isZero();
        assertThat(vision.capacities()).isEqualTo(Map.of("host_ram", 8L << 30));
        assertThat(vision.limits().requestTimeoutS()).isEqualTo(60);
        assertThat(thinker.limits().requestTimeoutS()).isEqualTo(10);
        assertThat(thinker.backend()).isInstanceOfSatisfying(OpenAiBackend.class, server -> {
            assertThat(server.api().baseUrl()).isEqualTo(URI.create("http://127.0.0.1:8000/v1"));
            assertThat(server.command()).containsExactly(folder + "/bin/serve", "--fraction", "0.90");
            assertThat(server.artifacts()).containsExactly(new PinnedFile(folder.resolve("weights.bin"), digits));
        });
        assertThat(file.asyncChunk()).isFalse();
        assertThat(file.initTimeout()).hasMinutes(2);
        assertThat(file.stageInitTimeout()).hasSeconds(90);
        assertThat(file.gateway())
                .isEqualTo(new GatewaySettings(
                        Duration.ofMillis(1500),
                        Duration.ofSeconds(5),
                        Duration.ofSeconds(7),
                        1 << 20,
                        List.of("images.example.com"),
                        List.of("https://app.example.com"),
                        List.of("dns:///gateways:9090"),
                        OptionalInt.of(500),
                        3,
                        GatewaySettings.DEFAULTS.maxEmbeddingBytes(),
                        GatewaySettings.DEFAULTS.maxReplyBytes(),
                        null,
                        null));
    }

    private Backend backend(String settings) {
        return stage(settings).backend();
    }

    private StageEntry stage(String settings) {
        return DeployFile.parse("stages: [{backend: {" + settings + "}}]", folder)
                .stages()
                .getFirst();
    }
}
