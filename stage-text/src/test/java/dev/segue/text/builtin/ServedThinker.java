package dev.segue.text.builtin;

import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.HarnessCall;
import dev.segue.harness.StageHarness;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageContext;
import dev.segue.models.ModelStore;
import dev.segue.text.TestEngine;
import dev.segue.text.TestModels;
import dev.segue.text.backend.bundled.LlamaBackend;
import dev.segue.text.backend.current.LibllamaBackend;
import dev.segue.v1.CallOpen;
import dev.segue.v1.Credit;
import dev.segue.v1.Fill;
import dev.segue.v1.FinishReason;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.ThinkStep;
import dev.segue.v1.ToolCallDelta;
import dev.segue.v1.Usage;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** The built-in thinker behind real gRPC. */
final class ServedThinker implements AutoCloseable {
    /** All that a call sent. */
    record Answer(List<ThinkResponse> messages) {
        List<ThinkStep> steps() {
            return messages.stream()
                    .filter(ThinkResponse::hasStep)
                    .map(ThinkResponse::getStep)
                    .toList();
        }

        String text() {
            return steps().stream().map(ThinkStep::getText).collect(Collectors.joining());
        }

        List<Integer> tokens() {
            return steps().stream()
                    .flatMap(step -> step.getTokenIdsList().stream())
                    .toList();
        }

        List<ToolCallDelta> calls() {
            return steps().stream()
                    .flatMap(step -> step.getToolCallsList().stream())
                    .toList();
        }

        FinishReason reason() {
            return messages.getLast().getFinish().getFinishReason();
        }

        Usage usage() {
            return messages.getLast().getFinish().getUsage();
        }
    }

    private static final Map<TestEngine, ServedThinker> STANDARD = new EnumMap<>(TestEngine.class);

    private final LlamaStage stage;
    private final StageHarness<ThinkRequest, ThinkResponse> harness;

    ServedThinker(
            TestEngine engine, String model, int contextTokens, String systemPrompt, String... pipelinesInstructions) {
        ModelSpec spec = ModelSpec.of(model);
        HostedBackend backend = engine == TestEngine.BUNDLED
                ? new LlamaBackend(spec, contextTokens, 64, 64L << 20, systemPrompt)
                : new LibllamaBackend(spec, TestEngine.library(), contextTokens, 64, 0, 64L << 20, systemPrompt);
        StageContext context = StageContext.of(new StagePlan(
                0,
                backend,
                Limits.defaults(backend.role()),
                TestModels.THREADS,
                1,
                List.of(),
                Map.of(),
                0,
                List.of(pipelinesInstructions)));
        stage = (LlamaStage) backend.factory(ModelStore.fromEnvironment()).load(context);
        harness = new StageHarness<>(context, stage);
    }

    /** The default model, which stays up for the whole run. */
    static synchronized ServedThinker standard(TestEngine engine) {
        return STANDARD.computeIfAbsent(engine, _ -> new ServedThinker(engine, TestModels.VISION, 2048, ""));
    }

    static Credit upTo(int tokens) {
        return Credit.newBuilder().setLimit(tokens).build();
    }

    /** Reads until that many tokens have come, in however many steps. */
    static Answer read(HarnessCall<ThinkRequest, ThinkResponse> call, int tokens) {
        List<ThinkResponse> messages = new ArrayList<>();
        while (new Answer(messages).tokens().size() < tokens) {
            messages.add(call.next().orElseThrow());
        }
        return new Answer(messages);
    }

    /** What a gateway would have of a reply whose thinker died after that many tokens. */
    Answer cutShort(ThinkStart.Builder start, int tokens) {
        try (var call = begin(upTo(tokens), start).endInput()) {
            Answer part = read(call, tokens);
            call.abort();
            return part;
        }
    }

    /** Sends the start and the fills, and leaves the input open. */
    HarnessCall<ThinkRequest, ThinkResponse> begin(Credit credit, ThinkStart.Builder start, Fill... fills) {
        var call = harness.open(CallOpen.newBuilder()
                .setCallId(UUID.randomUUID().toString())
                .setCredit(credit)
                .build());
        call.send(ThinkRequest.newBuilder().setStart(start).build());
        for (Fill fill : fills) {
            call.send(ThinkRequest.newBuilder().setFill(fill).build());
        }
        return call;
    }

    HarnessCall<ThinkRequest, ThinkResponse> send(ThinkStart.Builder start, Fill... fills) {
        return begin(Credit.getDefaultInstance(), start, fills).endInput();
    }

    Answer answer(ThinkStart.Builder start, Fill... fills) {
        try (var call = send(start, fills)) {
            return new Answer(call.rest());
        }
    }

    Answer answerFor(String key, ThinkStart.Builder start) {
        try (var call = harness.open(CallOpen.newBuilder()
                .setCallId(UUID.randomUUID().toString())
                .setCacheScope(key)
                .build())) {
            return new Answer(
                    call.send(ThinkRequest.newBuilder().setStart(start).build())
                            .endInput()
                            .rest());
        }
    }

    long leasedTokens() {
        return stage.leased().get("context_tokens");
    }

    @Override
    public void close() {
        harness.close();
    }
}
