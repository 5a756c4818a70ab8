package dev.segue.deployment.ledger;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.plan.GatewaySizing;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.planner.Plans;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ReservationsTest {
    @Test
    void theHostMustHoldTheCapacityAndTheGateway() {
        Plan plan = Plans.parse(
                "stages: [{backend: {name: pixels.v1}, resource_budget: {capacities: {host_ram: 4GiB}}}]",
                Path.of("/"));
        long both = (4L << 30) + GatewaySizing.allowanceBytes(plan.gateway());

        Reservations.checkHost(plan, both);
        assertThatThrownBy(() -> Reservations.checkHost(plan, both - 1))
                .hasMessageContainingAll("host_ram", "4294967296", Long.toString(both - 1));
    }
}
