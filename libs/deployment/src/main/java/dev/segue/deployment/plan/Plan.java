package dev.segue.deployment.plan;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A whole deploy.yaml, validated and sized.
 *
 * @param pipelines at least one; the first serves a request that names none of them
 * @param asyncChunk whether stages overlap; if not, each finishes before the next starts
 * @param stages by stage id
 * @param capacities the ledger's pools: a name to bytes
 * @param stageInitTimeout how long one replica may take to load, once its model is prepared
 * @param initTimeout how long the whole mesh may take to start, once its models are prepared
 */
public record Plan(
        List<PipelinePlan> pipelines,
        boolean asyncChunk,
        List<StagePlan> stages,
        Map<String, Long> capacities,
        Duration stageInitTimeout,
        Duration initTimeout,
        GatewaySettings gateway) {
    public Plan {
        pipelines = List.copyOf(pipelines);
        stages = List.copyOf(stages);
        capacities = Map.copyOf(capacities);
    }

    /** In the pipeline's own order. */
    public List<StagePlan> stagesOf(PipelinePlan pipeline) {
        return pipeline.stageIds().stream()
                .flatMap(id -> stages.stream().filter(stage -> stage.stageId() == id))
                .toList();
    }
}
