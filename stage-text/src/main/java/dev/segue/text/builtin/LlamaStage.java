package dev.segue.text.builtin;

import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.kit.Call;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFacts;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.text.gguf.GgufFile;
import dev.segue.v1.Abilities;
import dev.segue.v1.Capacity;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.ThinkFinish;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import dev.segue.v1.Usage;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** A thinker that runs its model in this process, on either engine. */
public final class LlamaStage implements Stage<ThinkRequest, ThinkResponse> {
    /** On a GPU a step of this many sequences takes about three times as long as a step of one. */
    private static final int UNPACED_ON_GPU = 64;

    /** More pipelines' instructions than this would hold up the start, and push each other out of the cache. */
    private static final int MAX_READ_AHEAD = 8;

    private final Thinker thinker;
    private final StageFacts facts;
    private final LongAdder promptTokens = new LongAdder();
    private final LongAdder cachedTokens = new LongAdder();
    private final LongAdder completionTokens = new LongAdder();
    private final LongAdder cacheHits = new LongAdder();

    private LlamaStage(Thinker thinker, StageFacts facts) {
        this.thinker = thinker;
        this.facts = facts;
    }

    static LlamaStage start(StageContext context, Loaded loaded, ModelSpec model, GgufFile file) {
        Limits limits = context.plan().limits();
        Thinker thinker = Thinker.of(loaded, context.plan(), context.cores()::threads);
        try {
            if (loaded.isOnGpu()) {
                WarmUp.crowd(thinker, limits.slots(), loaded.settings().maxStepCells());
            }
            WarmUp.greet(thinker, "");
            context.plan().instructions().stream().limit(MAX_READ_AHEAD).forEach(text -> WarmUp.greet(thinker, text));
        } catch (RuntimeException e) {
            thinker.close();
            throw e;
        }
        ExecutionPlan execution = ExecutionPlan.newBuilder()
                .setModel(model.source())
                .setModelRevision(file.revision())
                .putAllModelHashes(file.sourceSha256())
                .setRequestedDevice(loaded.device())
                .setObservedDevice(loaded.observedDevice())
                .putAllLimits(loaded.limits())
                .build();
        Abilities abilities = Abilities.newBuilder()
                .setModelFingerprint(file.fingerprint())
                .setResumes(true)
                .build();
        int cells = loaded.context().traits().cells();
        Capacity.Builder capacity = Capacity.newBuilder().setContextTokens(cells);
        if (loaded.isOnGpu()) {
            // A session holds its history only during its turn, and may run to twice its budget.
            capacity.setUnpacedCalls(UNPACED_ON_GPU)
                    .setHistoryTokens(Math.min(
                            2 * cells / limits.slots(), thinker.limits().sequenceTokens() / 4));
        }
        return new LlamaStage(thinker, new StageFacts(execution, abilities, capacity.build()));
    }

    @Override
    public StageMethod<ThinkRequest, ThinkResponse> method() {
        return StageMethod.THINK;
    }

    @Override
    public StageFacts facts() {
        return facts;
    }

    @Override
    public void serve(Call<ThinkRequest, ThinkResponse> call) {
        ThinkRequest first = call.receive();
        if (!first.hasStart()) {
            throw SegueException.invalid("start", "A call's input must begin with `start`.");
        }
        ThinkFinish finish = new ThinkCall(thinker, call, first.getStart()).run();
        count(finish.getUsage());
        call.send(ThinkResponse.newBuilder().setFinish(finish).build());
    }

    @Override
    public Map<String, Long> leased() {
        return Map.of("context_tokens", thinker.cells().leased());
    }

    @Override
    public Map<String, Long> counters() {
        return Map.of(
                "prompt_tokens", promptTokens.sum(),
                "cached_tokens", cachedTokens.sum(),
                "completion_tokens", completionTokens.sum(),
                "cache_hits", cacheHits.sum());
    }

    private void count(Usage usage) {
        promptTokens.add(usage.getPromptTokens());
        cachedTokens.add(usage.getCachedTokens());
        completionTokens.add(usage.getCompletionTokens());
        // Every prompt shares the template's opening, so a hit is a prompt that was mostly known.
        cacheHits.add(2 * usage.getCachedTokens() > usage.getPromptTokens() ? 1 : 0);
    }

    @Override
    public void close() {
        thinker.close();
    }
}
