package dev.segue.deployment.ledger;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.host.HostMemory;
import dev.segue.deployment.host.ResidentMemory;
import dev.segue.deployment.ledger.LedgerSnapshot.Entry;
import dev.segue.deployment.plan.GatewaySizing;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import java.util.List;
import java.util.stream.IntStream;

/** What a plan asks of the ledger and of the host. */
public final class Reservations {
    private Reservations() {}

    /** One claim for each replica that the gateway runs, by stage and then by replica. */
    public static List<Entry> claims(List<StagePlan> stages) {
        return stages.stream()
                .flatMap(stage ->
                        IntStream.range(0, stage.replicas()).mapToObj(replica -> claim(stages, stage, replica)))
                .toList();
    }

    /** Its owner is such as {@code thinker-0}, or {@code thinker4-0} with the stage's id if there are several thinkers. */
    public static Entry claim(List<StagePlan> all, StagePlan stage, int replica) {
        boolean several =
                all.stream().filter(other -> other.role() == stage.role()).count() > 1;
        return new Entry(stage.role().label() + (several ? stage.stageId() : "") + "-" + replica, stage.demands());
    }

    /**
     * Checks that this host has room for the {@code host_ram} pool and the gateway together.
     *
     * @throws DeploymentException if it has not
     */
    public static void checkHost(Plan plan) {
        // What this process holds already is part of the gateway's allowance.
        long own = ResidentMemory.bytes(ProcessHandle.current().pid());
        HostMemory.availableBytes().ifPresent(available -> checkHost(plan, available + own));
    }

    static void checkHost(Plan plan, long availableBytes) {
        long capacity = plan.capacities().getOrDefault(Ledger.HOST_RAM, 0L);
        long gateway = GatewaySizing.allowanceBytes(plan.gateway());
        if (!claims(plan.stages()).isEmpty() && capacity + gateway > availableBytes) {
            throw new DeploymentException("The host_ram capacity of " + ByteSizes.exact(capacity) + ", with "
                    + ByteSizes.exact(gateway) + " for the gateway, is more than the " + ByteSizes.exact(availableBytes)
                    + " available here. Free some memory, or lower the capacity, context_tokens or replicas;"
                    + " `segue up --dry-run` shows what each stage needs.");
        }
    }
}
