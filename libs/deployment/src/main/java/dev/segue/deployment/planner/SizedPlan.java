package dev.segue.deployment.planner;

import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.plan.Plan;
import java.util.Map;

/**
 * A plan with the reasons for its demands.
 *
 * @param footprints by stage id, for the stages that the gateway runs
 */
public record SizedPlan(Plan plan, Map<Integer, Footprint> footprints) {
    public SizedPlan {
        footprints = Map.copyOf(footprints);
    }
}
