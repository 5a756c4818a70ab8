package dev.segue.deployment.plan;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.Limits;
import java.util.List;
import java.util.Map;

/**
 * One stage, validated and sized.
 *
 * @param threads the most compute threads that one replica uses
 * @param replicas how many replicas the gateway runs itself; 0 if the stage has endpoints
 * @param endpoints where others run the replicas, each {@code HOST:PORT} or {@code dns:///NAME:PORT}
 * @param demands what each replica leases: a pool's name to bytes
 * @param heapBytes the part of the {@code host_ram} demand that is the JVM's heap
 * @param instructions for a thinker, those of the pipelines that use it, which it reads before it is ready
 */
public record StagePlan(
        int stageId,
        Backend backend,
        Limits limits,
        int threads,
        int replicas,
        List<String> endpoints,
        Map<String, Long> demands,
        long heapBytes,
        List<String> instructions) {
    public StagePlan {
        instructions = List.copyOf(instructions);
        endpoints = List.copyOf(endpoints);
        demands = Map.copyOf(demands);
    }

    /** One replica with the default limits and no budget, as for a stage that runs inside another program. */
    public static StagePlan unbudgeted(int stageId, Backend backend, int threads) {
        return new StagePlan(
                stageId, backend, Limits.defaults(backend.role()), threads, 1, List.of(), Map.of(), 0, List.of());
    }

    public StagePlan withLimits(Limits other) {
        return new StagePlan(stageId, backend, other, threads, replicas, endpoints, demands, heapBytes, instructions);
    }

    public StageRole role() {
        return backend.role();
    }
}
