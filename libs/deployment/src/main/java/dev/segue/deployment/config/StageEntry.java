package dev.segue.deployment.config;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.Limits;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/**
 * One stage as the file states it: valid in itself, but not yet sized.
 *
 * @param place the file and line where it starts
 * @param replicas 0 if it has endpoints
 * @param capacities the pools that its {@code resource_budget} states
 * @param demands the demands that its {@code resource_budget} states
 * @param overheadBytes its {@code memory_overhead_bytes}
 * @param toBeSized the keys that it leaves to be worked out from its model and device
 */
public record StageEntry(
        String place,
        int stageId,
        Backend backend,
        Limits limits,
        OptionalInt threads,
        int replicas,
        List<String> endpoints,
        Map<String, Long> capacities,
        Map<String, Long> demands,
        long overheadBytes,
        Set<String> toBeSized) {
    /** With those keys worked out. */
    public StageEntry sized(Backend sizedBackend, Limits sizedLimits) {
        return new StageEntry(
                place,
                stageId,
                sizedBackend,
                sizedLimits,
                threads,
                replicas,
                endpoints,
                capacities,
                demands,
                overheadBytes,
                Set.of());
    }

    public StageRole role() {
        return backend.role();
    }

    /** Whether the gateway runs its replicas. */
    public boolean isLocal() {
        return replicas > 0;
    }

    /** How messages name it: {@code stage 2 (thinker)}. */
    public String title() {
        return "stage " + stageId + " (" + role().label() + ")";
    }
}
