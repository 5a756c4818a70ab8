package dev.segue.deployment.planner;

import static dev.segue.deployment.ByteSizes.MIB;
import static dev.segue.deployment.ledger.Ledger.HOST_RAM;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.StatedBudget;
import dev.segue.deployment.backend.VisionBackend;
import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.config.StageEntry;
import dev.segue.deployment.host.Gpus;
import dev.segue.deployment.ledger.Ledger;
import dev.segue.deployment.ledger.Reservations;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.plan.PipelinePlan;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.models.ModelException;
import dev.segue.models.ModelStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** Sizes a file's stages and checks them against each other and against their budget. For one thread at a time. */
public final class Planner {
    private final Catalogue models;
    private final int cpus;
    private final IntFunction<Gpus.Gpu> gpus;
    private final Sizer sizer;

    Planner(ModelStore store, int cpus, IntFunction<Gpus.Gpu> gpus) {
        Map<Integer, Gpus.Gpu> asked = new HashMap<>();
        this.models = new Catalogue(store);
        this.cpus = cpus;
        this.gpus = device -> asked.computeIfAbsent(device, gpus::apply);
        this.sizer = new Sizer(models, this.gpus);
    }

    /** The JVM's count of processors already follows the container's CPU quota. */
    public static Planner forThisHost() {
        return new Planner(
                ModelStore.fromEnvironment(),
                Runtime.getRuntime().availableProcessors(),
                new Gpus(System.getenv())::get);
    }

    /** Without a stated capacity, {@code host_ram} is exactly what the stages demand, and a GPU's pool is its memory. */
    public SizedPlan plan(DeployFile file) {
        Map<String, Long> capacities = Capacities.statedBy(
                file.stages().stream().filter(StageEntry::isLocal).toList());
        checkPairing(file);
        List<StagePlan> stages = new ArrayList<>();
        Map<Integer, Footprint> footprints = new HashMap<>();
        long hostDemand = 0;
        for (StageEntry stage : file.stages()) {
            if (stage.isLocal()) {
                StageEntry complete = sizer.size(stage, file);
                Footprint footprint = sizer.footprint(complete);
                StagePlan sized = fit(complete, footprint, file);
                stage.backend()
                        .gpu()
                        .ifPresent(device -> capacities.putIfAbsent(
                                Gpus.pool(device), gpus.apply(device).totalBytes()));
                footprints.put(stage.stageId(), footprint);
                stages.add(sized);
                hostDemand += stage.replicas() * sized.demands().getOrDefault(HOST_RAM, 0L);
            } else {
                stages.add(toPlan(stage, file, stage.demands(), 0));
            }
        }
        capacities.putIfAbsent(HOST_RAM, hostDemand);
        checkGpus(stages.stream().filter(stage -> stage.replicas() > 0).toList());
        // A trial, so that a pipeline that can never fit is refused before anything starts.
        new Ledger(capacities).reserve(Reservations.claims(stages));
        Plan plan = new Plan(
                file.pipelines(),
                file.asyncChunk(),
                stages,
                capacities,
                file.stageInitTimeout(),
                file.initTimeout(),
                file.gateway());
        return new SizedPlan(plan, footprints);
    }

    /** Sizes one stage to run here, whether or not the gateway reaches it by an endpoint. */
    public StagePlan planOne(DeployFile file, int stageId) {
        StageEntry stage = file.stages().stream()
                .filter(entry -> entry.stageId() == stageId)
                .findFirst()
                .orElseThrow(() -> new DeploymentException("The pipeline has no stage " + stageId + ". It has "
                        + String.join(
                                ", ",
                                file.stages().stream().map(StageEntry::title).toList()) + "."));
        StageEntry complete = sizer.size(stage, file);
        StagePlan plan = fit(complete, sizer.footprint(complete), file);
        checkGpus(List.of(plan));
        return plan;
    }

    private void checkGpus(List<StagePlan> stages) {
        Map<Integer, Long> demanded = new TreeMap<>();
        for (StagePlan stage : stages) {
            stage.backend()
                    .gpu()
                    .ifPresent(device -> demanded.merge(
                            device,
                            Math.max(1, stage.replicas()) * stage.demands().getOrDefault(Gpus.pool(device), 0L),
                            Long::sum));
        }
        demanded.forEach((device, bytes) -> {
            Gpus.Gpu gpu = gpus.apply(device);
            if (bytes > gpu.freeBytes()) {
                throw new DeploymentException(
                        ("The stages on cuda:%d (%s) need %s of its memory, and %s are free. Free the GPU, or take a"
                                        + " smaller model or quantisation, fewer replicas or a lower context_tokens.")
                                .formatted(
                                        device, gpu.name(), ByteSizes.exact(bytes), ByteSizes.exact(gpu.freeBytes())));
            }
        });
    }

    private void checkPairing(DeployFile file) {
        try {
            for (StageEntry vision : file.stages()) {
                if (vision.backend() instanceof VisionBackend encoder) {
                    file.beside(vision.stageId(), StageRole.THINKER)
                            .forEach(thinker -> checkPair(vision, encoder, thinker));
                }
            }
        } catch (ModelException e) {
            throw new DeploymentException(String.valueOf(e.getMessage()), e);
        }
    }

    private void checkPair(StageEntry vision, VisionBackend encoder, StageEntry thinker) {
        encoder.mismatch(thinker.backend(), Optional.of(models).filter(_ -> vision.isLocal() && thinker.isLocal()))
                .ifPresent(fault -> {
                    throw new DeploymentException(vision.place() + ": " + vision.title() + " and " + thinker.title()
                            + " do not belong together: " + fault
                            + ". Give them the same model, or leave the vision stage out.");
                });
    }

    private StagePlan fit(StageEntry stage, Footprint footprint, DeployFile file) {
        stage.backend()
                .objection(new StatedBudget(stage.replicas(), stage.demands(), stage.overheadBytes()), models)
                .ifPresent(why -> {
                    throw new DeploymentException(stage.place() + ": " + stage.title() + ": " + why);
                });
        long needed = footprint.totalBytes();
        long demand = demand(stage, HOST_RAM, needed, footprint.terms());
        Map<String, Long> demands = new HashMap<>(stage.demands());
        demands.put(HOST_RAM, demand);
        stage.backend()
                .gpu()
                .ifPresent(device -> demands.put(
                        Gpus.pool(device), demand(stage, Gpus.pool(device), footprint.gpuBytes(), footprint.onGpu())));
        // A generous budget goes mostly to native memory, where the models are; the heap at most doubles.
        long heapBytes = footprint.heapBytes() + Math.min(footprint.heapBytes(), (demand - needed) / 4);
        return toPlan(stage, file, demands, heapBytes);
    }

    private static long demand(StageEntry stage, String pool, long needed, List<Footprint.Term> terms) {
        long demand = stage.demands().getOrDefault(pool, Math.ceilDiv(needed, MIB) * MIB);
        if (needed > demand) {
            throw new DeploymentException(stage.place() + ": the needs of " + stage.title() + " exceed reservation: "
                    + Footprint.describe(terms) + " = " + ByteSizes.exact(needed) + ", but its " + pool + " demand is "
                    + ByteSizes.exact(demand) + ". Raise the demand, or lower the stage's limits.");
        }
        return demand;
    }

    private StagePlan toPlan(StageEntry stage, DeployFile file, Map<String, Long> demands, long heapBytes) {
        return new StagePlan(
                stage.stageId(),
                stage.backend(),
                stage.limits(),
                Threads.of(stage, file, cpus),
                stage.replicas(),
                stage.endpoints(),
                demands,
                heapBytes,
                file.pipelines().stream()
                        .filter(pipeline -> stage.role() == StageRole.THINKER
                                && pipeline.stageIds().contains(stage.stageId()))
                        .map(PipelinePlan::systemPrompt)
                        .filter(text -> !text.isEmpty())
                        .distinct()
                        .toList());
    }
}
