package dev.segue.kit;

import dev.segue.v1.Abilities;
import dev.segue.v1.Capacity;
import dev.segue.v1.ExecutionPlan;

/**
 * What only the backend knows about a replica.
 *
 * @param execution the model, its revision and hashes, the devices, the backend's own limits, and the worker's pid if
 *     it is another process; the kit adds the rest
 * @param capacity what concerns a thinker's context and pacing; the kit adds the rest
 */
public record StageFacts(ExecutionPlan execution, Abilities abilities, Capacity capacity) {
    /** {@code contextTokens} is a thinker's key-value pool, and 0 for other stages. */
    public StageFacts(ExecutionPlan execution, Abilities abilities, int contextTokens) {
        this(
                execution,
                abilities,
                Capacity.newBuilder().setContextTokens(contextTokens).build());
    }
}
