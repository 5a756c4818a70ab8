package dev.segue.gateway;

import dev.segue.deployment.Notice;
import dev.segue.deployment.ledger.LedgerSnapshot;
import dev.segue.deployment.plan.Plan;
import dev.segue.gateway.routing.Fleet;
import dev.segue.launcher.LocalStages;
import dev.segue.operations.MeshSecret;
import dev.segue.v1.LeaseStatus;
import dev.segue.v1.LedgerStatus;
import java.util.List;
import java.util.function.Consumer;

/** The replicas that the gateway runs itself, joined to the fleet that routes to them. */
final class Children implements AutoCloseable {
    private final LocalStages stages;

    Children(Plan plan, Fleet fleet, MeshSecret secret, Consumer<Notice.Progress> onProgress) {
        stages = LocalStages.start(plan, secret.asVariable(), new LocalStages.Listener() {
            @Override
            public void starting(int stageId, int replica, long pid) {
                fleet.markStarting(stageId, replica, pid);
            }

            @Override
            public void ready(int stageId, int replica, long pid, int port) {
                fleet.add(stageId, replica, Fleet.CHILDREN_HOST + ":" + port);
            }

            @Override
            public void lost(int stageId, int replica, String reason) {
                fleet.markLost(stageId, replica, reason);
            }

            @Override
            public void progress(Notice.Progress progress) {
                onProgress.accept(progress);
            }
        });
        fleet.onFrozen((stageId, replica) -> stages.replace(stageId, replica, "it stopped answering"));
    }

    void awaitReady() {
        stages.awaitReady();
    }

    LedgerStatus ledger() {
        LedgerSnapshot ledger = stages.ledger();
        return LedgerStatus.newBuilder()
                .putAllCapacities(ledger.capacities())
                .putAllReserved(ledger.reserved())
                .addAllOwners(leases(ledger.owners()))
                .addAllQuarantined(leases(ledger.quarantined()))
                .build();
    }

    @Override
    public void close() {
        stages.close();
    }

    private static List<LeaseStatus> leases(List<LedgerSnapshot.Entry> entries) {
        return entries.stream()
                .map(entry -> LeaseStatus.newBuilder()
                        .setOwner(entry.owner())
                        .putAllDemands(entry.demands())
                        .build())
                .toList();
    }
}
