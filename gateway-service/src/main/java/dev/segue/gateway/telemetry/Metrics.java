package dev.segue.gateway.telemetry;

import dev.segue.gateway.pacing.Playback;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.TurnReport;
import dev.segue.operations.Exposition;
import dev.segue.operations.ReplicaMetrics;
import dev.segue.v1.Failure;
import dev.segue.v1.FailureCode;
import dev.segue.v1.StageTime;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** What {@code /metrics} reports: listeners' experience, each stage's share in it, the ledger and the replicas. */
public final class Metrics {
    private static final double[] SECONDS = {0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 30, 120};

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Counter requests = counter("requests", "Requests that have ended.", "finish");
    private final Counter failovers = counter("failovers", "Moves because a replica was lost.", "stage");
    private final Counter refusals =
            counter("refusals", "What callers were refused.", "edge", "code", "stage", "limit");
    private final Counter dropped = counter("work_ahead_dropped", "Requests made on a guess that proved wrong.");
    private final Histogram duration = histogram("request", "From a request's arrival to its end.");
    private final Histogram queue = histogram("request_queue", "A request's wait behind others.", "stage");
    private final Histogram compute = histogram("request_compute", "A request's compute.", "stage");
    private final Histogram voiceWait = histogram("voice_wait", "The wait for a voice, stalls included.");
    private final Histogram stalls = histogram("stall", "Gaps heard by a listener who began at once.");
    private final Histogram lead = histogram("lead", "Audio not yet played when its reply ended.");

    /** Adds the metrics that are read at each scrape. */
    public void watch(Pipeline pipeline, IntSupplier sessions) {
        registry.register(new ReplicaMetrics(() -> pipeline.status().getStagesList()));
        gauge("live_requests", "Requests that are running.")
                .callback(to -> to.call(pipeline.liveRequests()))
                .register(registry);
        gauge("live_sessions", "Sessions that are open.")
                .callback(to -> to.call(sessions.getAsInt()))
                .register(registry);
        pools("capacity", "What each pool holds.", () -> pipeline.ledger().getCapacitiesMap());
        pools("reserved", "What replicas have leased.", () -> pipeline.ledger().getReservedMap());
        gauge("ledger_quarantined", "Leases whose process has not been seen gone.")
                .callback(to -> to.call(pipeline.ledger().getQuarantinedCount()))
                .register(registry);
        gauge("gateway_leased_bytes", "What the gateway holds for its callers.")
                .labelNames("use")
                .callback(to -> pipeline.memory().byName().forEach((use, held) -> to.call((double) held.leased(), use)))
                .register(registry);
        // A series that first appears at 1 shows no increase.
        pipeline.plan()
                .stages()
                .forEach(stage -> failovers.initLabelValues(stage.role().label()));
    }

    public void record(TurnReport report) {
        report.end()
                .getStageTimesList()
                .forEach(time -> failovers.labelValues(time.getRole()).inc(time.getFailovers()));
        dropped.inc(report.dropped() ? 1 : 0);
        if (report.isBackground()) {
            return;
        }
        requests.labelValues(report.finish()).inc();
        duration.observe(seconds(report.elapsed()));
        for (StageTime time : report.end().getStageTimesList()) {
            queue.labelValues(time.getRole()).observe(time.getQueueS());
            compute.labelValues(time.getRole()).observe(time.getComputeS());
        }
        if (report.options().playback() == Playback.LIVE) {
            report.voiceWait().ifPresent(wait -> {
                voiceWait.observe(seconds(wait));
                report.silences().stream().skip(1).forEach(stall -> stalls.observe(seconds(stall)));
                lead.observe(seconds(report.lead()));
            });
        }
    }

    /** Only the name of a limit that was full becomes a label, since a caller can make up the other params. */
    void refused(String edge, Failure why) {
        String limit = why.getCode() == FailureCode.FAILURE_CODE_FULL ? why.getParam() : "";
        refusals.labelValues(edge, LogLine.code(why), why.getStage(), limit).inc();
    }

    /** Takes up to half a second if a replica is frozen. */
    public byte[] scrape() {
        return Exposition.of(registry.scrape());
    }

    private Counter counter(String name, String help, String... labels) {
        return Counter.builder()
                .name("segue_" + name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .register(registry);
    }

    private Histogram histogram(String name, String help, String... labels) {
        return Histogram.builder()
                .name("segue_" + name + "_seconds")
                .help(help)
                .labelNames(labels)
                .classicOnly()
                .classicUpperBounds(SECONDS)
                .withoutExemplars()
                .register(registry);
    }

    private void pools(String name, String help, Supplier<Map<String, Long>> bytes) {
        gauge("ledger_" + name + "_bytes", help)
                .labelNames("pool")
                .callback(to -> bytes.get().forEach((pool, size) -> to.call(size.doubleValue(), pool)))
                .register(registry);
    }

    private static GaugeWithCallback.Builder gauge(String name, String help) {
        return GaugeWithCallback.builder().name("segue_" + name).help(help);
    }

    private static double seconds(Duration time) {
        return time.toNanos() / 1e9;
    }
}
