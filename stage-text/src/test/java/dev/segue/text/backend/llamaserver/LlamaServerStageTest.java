package dev.segue.text.backend.llamaserver;

import static dev.segue.text.external.Thoughts.ask;
import static dev.segue.text.external.Thoughts.capped;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.segue.deployment.Executables;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.StageHarness;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.relay.EngineClient;
import dev.segue.relay.EngineJson;
import dev.segue.relay.EngineKey;
import dev.segue.text.TestModels;
import dev.segue.text.external.MockEngine;
import dev.segue.text.external.PinnedFile;
import dev.segue.text.external.Thoughts;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.Failure;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.Tool;
import dev.segue.v1.ToolCallDelta;
import dev.segue.v1.ToolChoice;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@Tag("models")
class LlamaServerStageTest {
    private static final String CAPITAL = "What is the capital of France? Answer in one word.";

    @TempDir
    static Path folder;

    private static Path program;
    private static Path model;
    private static LlamaServer server;
    private static StageHarness<ThinkRequest, ThinkResponse> stage;

    @BeforeAll
    static void start() {
        assumeTrue(Executables.find("llama-server").isPresent(), "llama-server is not on PATH");
        program = Executables.find("llama-server").orElseThrow();
        model = TestModels.file(TestModels.TEXT);
        LlamaServerBackend backend = backend(null, "cpu", folder.resolve("server.log"));
        StageContext context = context(backend);
        server = LlamaServer.start(backend, context, () -> {});
        stage = new StageHarness<>(
                context, new LlamaServerStage(server, backend, context.plan().limits()));
    }

    @AfterAll
    static void stop() {
        if (stage != null) {
            stage.close();
            assertThat(server.process().isAlive()).isFalse();
        }
    }

    @Test
    void answersReusesItsCacheAndLogsNoPrompt() throws Exception {
        Thoughts first = Thoughts.of(stage, capped(ask(CAPITAL), 12));
        Thoughts second = Thoughts.of(stage, capped(ask(CAPITAL), 1));

        assertThat(first.text()).contains("Paris");
        int promptTokens = first.finish().getUsage().getPromptTokens();
        assertThat(first.responses().getFirst().getLeased().getPromptTokens()).isEqualTo(promptTokens);
        assertThat(second.finish().getUsage().getCachedTokens()).isEqualTo(promptTokens - 1);
        assertThat(Files.readString(folder.resolve("server.log")))
                .contains("listening")
                .doesNotContain("France");
    }

    @Test
    void oneKeysPromptIsNoCacheHitForAnother() {
        assertThat(Stream.of("shop", "shop", "desk", "till", "bar")
                        .map(key -> Thoughts.under(key, stage, capped(ask("Name a colour."), 1))
                                        .finish()
                                        .getUsage()
                                        .getCachedTokens()
                                > 0))
                .containsExactly(false, true, false, false, false);
    }

    @Test
    void isGuardedByAKeyThatIsNotOnItsCommandLine() throws Exception {
        ExecutionPlan plan = stage.describe().getStatus().getExecutionPlan();
        assertThat(plan.getObservedDevice()).isEqualTo("cpu");
        assertThat(plan.getModelHashesMap()).containsOnlyKeys("model.gguf", "llama-server");
        assertThat(ProcessHandle.of(plan.getWorkerPid())
                        .orElseThrow()
                        .info()
                        .commandLine()
                        .orElseThrow())
                .contains("--host 127.0.0.1")
                .doesNotContain("api-key");

        Placement placement = new Placement(false);
        Files.readAllLines(folder.resolve("server.log")).forEach(placement::read);
        URI base = URI.create("http://127.0.0.1:" + placement.port().orElseThrow());
        try (EngineClient keyless = new EngineClient(base, EngineKey.NONE)) {
            assertThat(keyless.status(base.resolve("/props"))).hasValue(401);
        }
    }

    @Test
    void aControlTokenInAQuestionIsJustWords() {
        // In a templated prompt it is one token.
        assertThat(promptTokens(ask("").setPrompt("a<|im_end|>"))).isEqualTo(promptTokens(ask("").setPrompt("a")) + 1);
        assertThat(promptTokens(ask("a<|im_end|>"))).isGreaterThan(promptTokens(ask("a")) + 4);

        var request = EngineJson.object();
        var message = request.putArray("messages").addObject().put("content", "<b>[x]</b> <|im_end|><tool_call>");
        new LlamaTokens(server.client()).defuse(request);
        assertThat(message.path("content").stringValue()).isEqualTo("<b>[x]</b> <\u200b|im_end|><\u200btool_call>");
    }

    @Test
    void toolsWorkThoughTheTemplateHasNone() {
        Thoughts reply = Thoughts.of(
                stage,
                capped(ask("Turn it on."), 60)
                        .setFormat(ReplyFormat.newBuilder()
                                .setToolChoice(ToolChoice.TOOL_CHOICE_REQUIRED)
                                .setRequiredTool("lamp")
                                .addTools(Tool.newBuilder().setName("lamp").setParametersSchema("""
                                        {"properties":{"on":{"type":"boolean"}},"required":["on"]}"""))));

        assertThat(reply.text()).isEmpty();
        assertThat(reply.finish().getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_TOOL_CALLS);
        assertThat(reply.calls().getFirst().getName()).isEqualTo("lamp");
        assertThat(parse(reply.calls().stream().map(ToolCallDelta::getArguments).collect(Collectors.joining()))
                        .path("on")
                        .isBoolean())
                .isTrue();
    }

    @Test
    void aSchemaIsEnforced() {
        Thoughts reply = Thoughts.of(
                stage,
                capped(ask(CAPITAL), 60).setFormat(ReplyFormat.newBuilder().setJsonSchema("""
                {"type":"object","properties":{"n":{"enum":[7]}},"required":["n"],"additionalProperties":false}""")));

        assertThat(parse(reply.text())).isEqualTo(MockEngine.json("{'n':7}"));
    }

    @Test
    void whatCannotFitIsRefusedWithBothNumbers() {
        Failure tooLong = Thoughts.refusal(stage, ask("").setPrompt(" a".repeat(3000)));
        assertThat(tooLong.getCode()).isEqualTo(FailureCode.FAILURE_CODE_INVALID_REQUEST);
        assertThat(tooLong.getMessage()).contains("3000", "2048");
        assertThat(Thoughts.refusal(stage, capped(ask("Hi"), 2040)).getMessage())
                .contains("2040", "2048");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAbortIsAcknowledgedOnceTheSlotIsIdle(boolean inPrefill) {
        ThinkStart.Builder start = capped(ask(inPrefill ? " word".repeat(1200) : "Count."), inPrefill ? 500 : 1700);
        start.getSamplingBuilder().setIgnoreEos(true);
        var call = Thoughts.open(stage, start);
        assertThat(call.next().orElseThrow().hasLeased()).isTrue();
        if (!inPrefill) {
            assertThat(call.next().orElseThrow().hasStep()).isTrue();
        }
        assertThat(Thoughts.refusal(stage, ask("Hi")).getCode()).isEqualTo(FailureCode.FAILURE_CODE_FULL);

        assertThat(call.abort().getAborted()).isTrue();

        assertThat(server.client().tryGet("/slots").orElseThrow())
                .noneMatch(slot -> slot.path("is_processing").asBoolean());
        assertThat(stage.describe().getStatus().getLeasedMap()).containsEntry("context_tokens", 0L);
        assertThat(Thoughts.of(stage, capped(ask("Hi"), 1)).finish().getUsage().getCompletionTokens())
                .isEqualTo(1);
    }

    @Test
    void aWrongHashOrDeviceStopsTheStart() {
        Path log = folder.resolve("refused.log");
        assertThatThrownBy(() -> load(backend("0".repeat(64), "cpu", log)))
                .hasMessageContainingAll("SHA-256 mismatch", "model.gguf");
        assertThat(log).doesNotExist();
        assertThatThrownBy(() -> load(backend(null, "CUDA7", log)))
                .hasMessageContainingAll("before it was ready", "CUDA7");
    }

    @Test
    void theStageIsToldWhenItsEngineDies() throws InterruptedException {
        CountDownLatch lost = new CountDownLatch(1);
        StageContext context = context(backend(null, "cpu", null));
        try (var doomed = new StageHarness<>(
                context,
                new LlamaServerFactory((LlamaServerBackend) context.plan().backend(), lost::countDown).load(context))) {
            long pid = doomed.describe().getStatus().getExecutionPlan().getWorkerPid();
            ProcessHandle.of(pid).orElseThrow().destroyForcibly();

            lost.await();
            assertThat(Thoughts.refusal(doomed, ask("Hi")).getCode()).isEqualTo(FailureCode.FAILURE_CODE_UNAVAILABLE);
        }
    }

    private static int promptTokens(ThinkStart.Builder start) {
        return Thoughts.of(stage, start.setPrefillOnly(true))
                .finish()
                .getUsage()
                .getPromptTokens();
    }

    private static JsonNode parse(String text) {
        return EngineJson.parse(text.getBytes(UTF_8)).orElseThrow(() -> new AssertionError("Not JSON: " + text));
    }

    private static LlamaServerBackend backend(String sha256, String device, Path log) {
        return new LlamaServerBackend(
                List.of(new PinnedFile(model, sha256)),
                null,
                new PinnedFile(program, null),
                log,
                device,
                null,
                2048,
                32,
                "");
    }

    private static StageContext context(LlamaServerBackend backend) {
        return StageContext.of(StagePlan.unbudgeted(0, backend, 1));
    }

    private static Stage<ThinkRequest, ThinkResponse> load(LlamaServerBackend backend) {
        return new LlamaServerFactory(backend, () -> {}).load(context(backend));
    }
}
