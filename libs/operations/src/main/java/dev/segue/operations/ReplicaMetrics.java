package dev.segue.operations;

import dev.segue.v1.ReplicaStatus;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Replicas' status reports as metrics. A stage exports its own, and a gateway those of all that it routes to. */
public final class ReplicaMetrics implements MultiCollector {
    private final Supplier<List<ReplicaStatus>> replicas;

    public ReplicaMetrics(Supplier<List<ReplicaStatus>> replicas) {
        this.replicas = replicas;
    }

    @Override
    public MetricSnapshots collect() {
        Map<String, GaugeSnapshot.Builder> gauges = new HashMap<>();
        Map<String, CounterSnapshot.Builder> counters = new HashMap<>();
        for (ReplicaStatus replica : replicas.get()) {
            Labels labels = Labels.of(
                    "stage",
                    replica.getRole(),
                    "stage_id",
                    Integer.toString(replica.getStageId()),
                    "replica",
                    Integer.toString(replica.getReplica()));
            levels(replica)
                    .forEach((name, value) -> gauges.computeIfAbsent(
                                    name,
                                    _ -> GaugeSnapshot.builder()
                                            .name("segue_stage_" + name)
                                            .help(help(name)))
                            .dataPoint(GaugeDataPointSnapshot.builder()
                                    .labels(labels)
                                    .value(value.doubleValue())
                                    .build()));
            totals(replica)
                    .forEach((name, value) -> counters.computeIfAbsent(
                                    name,
                                    _ -> CounterSnapshot.builder()
                                            .name("segue_stage_" + name)
                                            .help(help(name)))
                            .dataPoint(CounterDataPointSnapshot.builder()
                                    .labels(labels)
                                    .value(value)
                                    .build()));
        }
        MetricSnapshots.Builder all = MetricSnapshots.builder();
        gauges.values().forEach(gauge -> all.metricSnapshot(gauge.build()));
        counters.values().forEach(counter -> all.metricSnapshot(counter.build()));
        return all.build();
    }

    /** Backends have leases and totals of their own. */
    private static String help(String name) {
        return switch (name) {
            case "ready" -> "Whether the replica takes calls.";
            case "active" -> "Calls that hold a slot.";
            case "queued" -> "Calls that wait for a slot.";
            case "busy" -> "The share of the replica that was in use over the last 30 s.";
            case "served" -> "Calls that have ended.";
            default -> "The replica's " + name.replace('_', ' ') + ".";
        };
    }

    private static Map<String, Number> levels(ReplicaStatus replica) {
        Map<String, Number> levels = new HashMap<>();
        levels.put("ready", replica.getState().equals("ready") ? 1 : 0);
        levels.put("active", replica.getActive());
        levels.put("queued", replica.getQueued());
        levels.put("busy", replica.getBusy());
        levels.put("peak_resident_bytes", replica.getExecutionPlan().getPeakResidentBytes());
        replica.getLeasedMap().forEach((what, amount) -> levels.put("leased_" + what, amount));
        return levels;
    }

    private static Map<String, Double> totals(ReplicaStatus replica) {
        Map<String, Double> totals = new HashMap<>(replica.getTotalsMap());
        totals.put("served", (double) replica.getServed());
        return totals;
    }
}
