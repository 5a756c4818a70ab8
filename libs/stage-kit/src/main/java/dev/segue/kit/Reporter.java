package dev.segue.kit;

import com.google.common.collect.Maps;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.host.ResidentMemory;
import dev.segue.deployment.plan.ModelPair;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.v1.DescribeResponse;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.ReplicaStatus;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/** Puts a replica's report together from its plan, its backend, its admission and the operating system. */
final class Reporter {
    private static final long PID = ProcessHandle.current().pid();

    private final StagePlan plan;
    private final int generation;
    private final ModelPair pair;
    private final Stage<?, ?> stage;
    private final Admission admission;
    private final long loadedResidentBytes;
    private final long loadedGpuBytes;
    private volatile String state = "ready";

    Reporter(StagePlan plan, int generation, ModelPair pair, Stage<?, ?> stage, Admission admission) {
        this.pair = pair;
        this.plan = plan;
        this.generation = generation;
        this.stage = stage;
        this.admission = admission;
        this.loadedResidentBytes = withWorker(ResidentMemory::bytes, stage.facts());
        this.loadedGpuBytes = GpuLease.measure(plan);
    }

    void markDraining() {
        state = "draining";
    }

    String state() {
        return state;
    }

    int calls() {
        Admission.Counts counts = admission.counts();
        return counts.active() + counts.queued();
    }

    DescribeResponse report() {
        StageFacts facts = stage.facts();
        Admission.Counts counts = admission.counts();
        return DescribeResponse.newBuilder()
                .setStatus(ReplicaStatus.newBuilder()
                        .setStageId(plan.stageId())
                        .setRole(plan.role().label())
                        .setPid(PID)
                        .setState(state)
                        .setActive(counts.active())
                        .setQueued(counts.queued())
                        .setServed(counts.served())
                        .setBusy(admission.busyness().share())
                        .putLeased("bytes_in_flight", counts.bytesInFlight())
                        .putAllLeased(stage.leased())
                        .putTotals("queue_seconds", counts.queueNanos() / 1e9)
                        .putTotals("compute_seconds", counts.computeNanos() / 1e9)
                        .putAllTotals(Maps.transformValues(stage.counters(), Long::doubleValue))
                        .setExecutionPlan(executionPlan(facts)))
                .setCapacity(facts.capacity().toBuilder()
                        .setSlots(plan.limits().slots())
                        .setQueueLength(plan.limits().queueLength())
                        .setBytesInFlight(plan.limits().bytesInFlight()))
                .setAbilities(facts.abilities().toBuilder()
                        .setPairedEncoder(pair.encoder())
                        .setPairedThinker(pair.thinker()))
                .build();
    }

    private ExecutionPlan executionPlan(StageFacts facts) {
        return ExecutionPlan.newBuilder()
                .setBackend(plan.backend().name())
                .setWorkerGeneration(generation)
                .setWorkerPid(PID)
                .setThreads(plan.threads())
                .putAllReservedBytes(plan.demands())
                .setLoadedResidentBytes(loadedResidentBytes)
                .setLoadedGpuBytes(loadedGpuBytes)
                .setPeakResidentBytes(withWorker(ResidentMemory::peakBytes, facts))
                .putAllLimits(limitsByName())
                .mergeFrom(facts.execution())
                .build();
    }

    private Map<String, Long> limitsByName() {
        Limits limits = plan.limits();
        Map<String, Long> named = new HashMap<>(
                switch (plan.role()) {
                    case TRANSCRIBER ->
                        Map.of("max_input_bytes", limits.maxInputBytes(), "max_input_audio_s", (long)
                                limits.maxInputAudioS());
                    case VISION ->
                        Map.of("max_input_bytes", limits.maxInputBytes(), "max_images", (long) limits.maxImages());
                    case THINKER ->
                        Map.of("max_text_bytes", limits.maxTextBytes(), "max_new_tokens", (long) limits.maxNewTokens());
                    case TALKER ->
                        Map.of("max_text_bytes", limits.maxTextBytes(), "max_output_audio_s", (long)
                                limits.maxOutputAudioS());
                    case FILTER -> Map.<String, Long>of();
                });
        named.put("max_num_seqs", (long) limits.slots());
        named.put("max_queue_length", (long) limits.queueLength());
        named.put("max_io_bytes", limits.bytesInFlight());
        named.put("request_timeout_s", (long) limits.requestTimeoutS());
        return named;
    }

    private static long withWorker(LongUnaryOperator bytesOfPid, StageFacts facts) {
        long worker = facts.execution().getWorkerPid();
        return bytesOfPid.applyAsLong(PID) + (worker == 0 || worker == PID ? 0 : bytesOfPid.applyAsLong(worker));
    }
}
