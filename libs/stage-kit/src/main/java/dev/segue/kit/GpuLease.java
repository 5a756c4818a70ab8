package dev.segue.kit;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.host.Gpus;
import dev.segue.deployment.plan.StagePlan;
import java.util.OptionalInt;

/** Holds a replica that has loaded to its share of its GPU. */
final class GpuLease {
    private GpuLease() {}

    /**
     * What this process holds on its GPU; 0 if it has none, or the driver does not say.
     *
     * @throws DeploymentException if that is more than it has leased
     */
    static long measure(StagePlan plan) {
        OptionalInt device = plan.backend().gpu();
        if (device.isEmpty()) {
            return 0;
        }
        String pool = Gpus.pool(device.getAsInt());
        long held =
                new Gpus(System.getenv()).heldBy(ProcessHandle.current().pid()).orElse(0);
        long leased = plan.demands().getOrDefault(pool, Long.MAX_VALUE);
        if (held > leased) {
            throw new DeploymentException(
                    "It holds %s of its GPU, against a %s demand of %s. State a higher one under resource_budget."
                            .formatted(ByteSizes.exact(held), pool, ByteSizes.exact(leased)));
        }
        return held;
    }
}
