package dev.segue.gateway.routing;

import dev.segue.deployment.ledger.Reservations;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.v1.LeaseStatus;
import dev.segue.v1.LedgerStatus;
import java.util.Map;

/**
 * The memory of the replicas that others run, as they report it. Whoever runs one has set exactly its lease aside for it,
 * so each adds as much to its pools' capacities as it takes of them.
 */
public record RemoteLeases(Plan plan, Fleet fleet) {
    /** A replica that is lost may still be running, so its lease is quarantined until its address is no longer listed. */
    public LedgerStatus addedTo(LedgerStatus local) {
        LedgerStatus.Builder ledger = local.toBuilder();
        for (StagePlan stage : plan.stages()) {
            if (!stage.endpoints().isEmpty()) {
                fleet.pool(stage.stageId()).replicas().forEach((index, replica) -> add(stage, index, replica, ledger));
            }
        }
        return ledger.build();
    }

    private void add(StagePlan stage, int index, Replica replica, LedgerStatus.Builder ledger) {
        Map<String, Long> demands =
                replica.report().getStatus().getExecutionPlan().getReservedBytesMap();
        if (demands.isEmpty()) {
            return;
        }
        LeaseStatus.Builder lease = LeaseStatus.newBuilder()
                .setOwner(Reservations.claim(plan.stages(), stage, index).owner())
                .putAllDemands(demands);
        if (replica.state() == Replica.State.LOST) {
            ledger.addQuarantined(lease);
        } else {
            ledger.addOwners(lease);
        }
        demands.forEach((pool, bytes) -> ledger.putCapacities(pool, ledger.getCapacitiesOrDefault(pool, 0) + bytes)
                .putReserved(pool, ledger.getReservedOrDefault(pool, 0) + bytes));
    }
}
