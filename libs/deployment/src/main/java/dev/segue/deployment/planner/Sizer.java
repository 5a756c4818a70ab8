package dev.segue.deployment.planner;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Sizing;
import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.config.StageEntry;
import dev.segue.deployment.host.Gpus;
import dev.segue.deployment.model.Catalogue;
import dev.segue.models.ModelException;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Works out one stage's defaults and footprint from its model and its device. For one thread at a time. */
final class Sizer {
    /** Of a GPU's free memory, what a thinker's defaults leave for a desktop and for the driver. */
    private static final double GPU_MARGIN = 0.08;

    private final Catalogue models;
    private final IntFunction<Gpus.Gpu> gpus;

    Sizer(Catalogue models, IntFunction<Gpus.Gpu> gpus) {
        this.models = models;
        this.gpus = gpus;
    }

    /** The stage with what it leaves to be sized filled in. */
    StageEntry size(StageEntry stage, DeployFile file) {
        Sizing given = new Sizing(
                stage.limits(),
                stage.toBeSized(),
                models,
                () -> room(stage, stage.backend().gpu().orElseThrow(), file));
        Sizing.Result result = explaining(stage, () -> stage.backend().sized(given));
        return stage.sized(result.backend(), result.limits());
    }

    Footprint footprint(StageEntry stage) {
        return explaining(stage, () -> stage.backend().footprint(stage.limits(), models))
                .plus("memory_overhead_bytes", stage.overheadBytes());
    }

    /** One replica's share of what the other stages leave of a GPU, unless its demand is stated. */
    private long room(StageEntry thinker, int device, DeployFile file) {
        String pool = Gpus.pool(device);
        Long stated = thinker.demands().get(pool);
        if (stated != null) {
            return stated;
        }
        long room = (long) (gpus.apply(device).freeBytes() * (1 - GPU_MARGIN));
        long taken = 0;
        for (StageEntry other : file.stages()) {
            room = Math.min(room, other.capacities().getOrDefault(pool, room));
            if (other.stageId() != thinker.stageId()
                    && other.isLocal()
                    && other.backend().gpu().equals(OptionalInt.of(device))) {
                taken += other.replicas()
                        * other.demands().getOrDefault(pool, footprint(other).gpuBytes() + MIB);
            }
        }
        // Demands are rounded up to a mebibyte.
        return (room - taken) / Math.max(1, thinker.replicas()) - MIB;
    }

    private static <T> T explaining(StageEntry stage, Supplier<T> work) {
        try {
            return work.get();
        } catch (ModelException e) {
            throw new DeploymentException(stage.place() + ": " + stage.title() + ": " + e.getMessage(), e);
        }
    }
}
