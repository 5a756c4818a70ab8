package dev.segue.gateway.routing;

import static dev.segue.gateway.testing.Pipelines.awaitStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.segue.deployment.StageRole;
import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Http;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.v1.LeaseStatus;
import dev.segue.v1.LedgerStatus;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RemoteLeasesTest {
    @AutoClose
    private final FakeMesh mesh = new FakeMesh(
            FakeStages.YAML
                    .replace("stage_id: 2,", "stage_id: 2, resource_budget: {demands: {host_ram: 3000}},")
                    .replace("stage_id: 3,", "stage_id: 3, resource_budget: {demands: {host_ram: 500}},"),
            Map.of());

    @Test
    void theLedgerHoldsWhatReplicasReport() {
        LedgerStatus ledger = mesh.switchboard().status(Pipelines.OPERATOR).getLedger();

        assertThat(ledger.getOwnersList()).containsExactly(lease("thinker-0", 3000), lease("talker-0", 500));
        assertThat(ledger.getCapacitiesMap()).containsExactly(entry("host_ram", 3500L));
        assertThat(new Http(mesh.httpPort()).get("/metrics").text().lines())
                .contains("segue_ledger_reserved_bytes{pool=\"host_ram\"} 3500.0");
    }

    @Test
    void aLostReplicasLeaseStaysChargedAsQuarantined() {
        mesh.stages.replicas(StageRole.TALKER).removeFirst().close();
        awaitStatus(mesh.switchboard(), status -> !Pipelines.allReady(status));

        LedgerStatus ledger = mesh.switchboard().ledger();
        assertThat(ledger.getOwnersList()).containsExactly(lease("thinker-0", 3000));
        assertThat(ledger.getQuarantinedList()).containsExactly(lease("talker-0", 500));
        assertThat(ledger.getReservedMap()).containsExactly(entry("host_ram", 3500L));
    }

    private static LeaseStatus lease(String owner, long bytes) {
        return LeaseStatus.newBuilder()
                .setOwner(owner)
                .putDemands("host_ram", bytes)
                .build();
    }
}
