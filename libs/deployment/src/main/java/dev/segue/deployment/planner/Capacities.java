package dev.segue.deployment.planner;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.config.StageEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Pools are shared, so every stage that states one must give it the same capacity. */
final class Capacities {
    private Capacities() {}

    static Map<String, Long> statedBy(List<StageEntry> stages) {
        Map<String, Long> capacities = new HashMap<>();
        Map<String, StageEntry> firstStatedBy = new HashMap<>();
        for (StageEntry stage : stages) {
            stage.capacities().forEach((pool, bytes) -> {
                Long earlier = capacities.putIfAbsent(pool, bytes);
                StageEntry first = firstStatedBy.computeIfAbsent(pool, _ -> stage);
                if (earlier != null && !earlier.equals(bytes)) {
                    throw new DeploymentException(stage.place() + ": stages state different capacities for the pool "
                            + pool + ": " + first.title() + " says " + ByteSizes.exact(earlier) + " and "
                            + stage.title() + " says " + ByteSizes.exact(bytes)
                            + ". Make them equal, or state it once.");
                }
            });
        }
        return capacities;
    }
}
