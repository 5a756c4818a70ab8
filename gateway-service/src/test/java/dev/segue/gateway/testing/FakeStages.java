package dev.segue.gateway.testing;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.plan.ModelPair;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.deployment.planner.Plans;
import dev.segue.harness.StageHarness;
import dev.segue.kit.StageContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Fake stages, served over real gRPC, and a plan whose endpoints point at them. */
public final class FakeStages implements AutoCloseable {
    /** The four stages. A test narrows or changes it with {@link String#replace}. */
    public static final String YAML = """
            pipeline: omni
            async_chunk: true
            gateway: {liveness_timeout: 20}
            stages:
              - {stage_id: 0, endpoint: "127.0.0.1:1", backend: {name: onnx.whisper.v1, model: fake/whisper}}
              - {stage_id: 1, endpoint: "127.0.0.1:1", backend: {name: onnx.idefics3.v1, model: fake/vlm}}
              - {stage_id: 2, endpoint: "127.0.0.1:1", backend: {name: llamacpp.text.v1, model: fake/vlm}}
              - {stage_id: 3, endpoint: "127.0.0.1:1", backend: {name: onnx.piper.v1, voices: [en_US-first-medium]}}
            """;

    /** {@link #YAML} with filters at these places, whose stage ids count from 4. */
    public static String withFilters(String... places) {
        return YAML
                + Stream.of(places)
                        .map(at ->
                                "  - {endpoint: '127.0.0.1:1', backend: {name: external.filter.v1, at: %s_thinker}}\n"
                                        .formatted(at))
                        .collect(Collectors.joining());
    }

    /** The roles of {@link #YAML}. */
    public static final List<StageRole> ROLES =
            List.of(StageRole.TRANSCRIBER, StageRole.VISION, StageRole.THINKER, StageRole.TALKER);

    public final FakeTranscriber transcriber = new FakeTranscriber();
    public final FakeVision vision = new FakeVision();
    public final FakeThinker thinker = new FakeThinker();
    public final FakeTalker talker = new FakeTalker();
    private final Map<Integer, FakeFilter> filters = new HashMap<>();
    private final Map<StageRole, List<StageHarness<?, ?>>> replicas = new EnumMap<>(StageRole.class);
    private final Plan plan;

    /** Serves each stage of {@code yaml} this many times. */
    public FakeStages(String yaml, int replicasEach) {
        Plan parsed = Plans.parse(yaml, Path.of("."));
        List<StagePlan> stages = new ArrayList<>();
        for (StagePlan stage : parsed.stages()) {
            List<String> endpoints = new ArrayList<>();
            for (int i = 0; i < replicasEach; i++) {
                endpoints.add("127.0.0.1:"
                        + (stage.role() == StageRole.FILTER
                                ? filters.computeIfAbsent(stage.stageId(), _ -> new FakeFilter())
                                        .serve()
                                : addReplica(stage).port()));
            }
            stages.add(new StagePlan(
                    stage.stageId(), stage.backend(), stage.limits(), 1, 0, endpoints, Map.of(), 0, List.of()));
        }
        plan = new Plan(
                parsed.pipelines(),
                parsed.asyncChunk(),
                stages,
                parsed.capacities(),
                parsed.stageInitTimeout(),
                parsed.initTimeout(),
                parsed.gateway());
    }

    public Plan plan() {
        return plan;
    }

    public FakeFilter filter(int stageId) {
        return filters.get(stageId);
    }

    public FakeStage<?, ?> stage(StageRole role) {
        return switch (role) {
            case TRANSCRIBER -> transcriber;
            case VISION -> vision;
            case THINKER -> thinker;
            case TALKER -> talker;
            case FILTER -> throw new IllegalArgumentException("A filter is not built on the stage kit.");
        };
    }

    /** Serves a stage once more. No gateway is told. */
    public StageHarness<?, ?> addReplica(StagePlan stage) {
        return addReplica(stage, ModelPair.NONE);
    }

    public StageHarness<?, ?> addReplica(StagePlan stage, ModelPair pair) {
        StageHarness<?, ?> replica = new StageHarness<>(StageContext.of(stage), pair, stage(stage.role()));
        replicas.computeIfAbsent(stage.role(), _ -> new ArrayList<>()).add(replica);
        return replica;
    }

    public List<StageHarness<?, ?>> replicas(StageRole role) {
        return replicas.get(role);
    }

    /** Cuts off the replica that is serving a call. */
    public void killBusy(StageRole role) {
        StageHarness<?, ?> busy = replicas(role).stream()
                .filter(replica -> replica.describe().getStatus().getActive() > 0)
                .findFirst()
                .orElseThrow();
        replicas(role).remove(busy);
        busy.close();
    }

    @Override
    public void close() {
        filters.values().forEach(FakeFilter::close);
        replicas.values().forEach(each -> each.forEach(StageHarness::close));
    }
}
