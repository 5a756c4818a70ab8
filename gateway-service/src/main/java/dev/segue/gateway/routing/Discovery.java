package dev.segue.gateway.routing;

import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Keeps the fleet in step with the endpoints of stages that others run. */
public final class Discovery {
    private final List<StagePlan> stages;
    private final Fleet fleet;
    private final Endpoints endpoints;

    public Discovery(Plan plan, Fleet fleet, Endpoints endpoints) {
        this.stages = plan.stages().stream()
                .filter(stage -> !stage.endpoints().isEmpty())
                .toList();
        this.fleet = fleet;
        this.endpoints = endpoints;
    }

    /**
     * Adds new addresses at once. One that has gone is dropped only when its replica is lost too, because a draining
     * replica leaves DNS before it has finished its replies, and a failed look-up says nothing about anyone.
     */
    public void poll() {
        for (StagePlan stage : stages) {
            Set<String> unmet = new HashSet<>(endpoints.resolve(stage.endpoints()));
            Map<Integer, Replica> known = fleet.pool(stage.stageId()).replicas();
            known.forEach((index, replica) -> {
                boolean listed = unmet.remove(replica.address());
                boolean dead = replica.state() == Replica.State.LOST || replica.state() == Replica.State.STARTING;
                if (!listed && dead && !replica.hasCalls()) {
                    fleet.remove(stage.stageId(), index);
                }
            });
            var freeIndexes = IntStream.iterate(0, i -> i + 1)
                    .filter(i -> !known.containsKey(i))
                    .iterator();
            unmet.stream().sorted().forEach(address -> fleet.add(stage.stageId(), freeIndexes.nextInt(), address));
        }
    }
}
