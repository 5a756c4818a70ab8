package dev.segue.gateway.telemetry;

import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.pacing.Playback;
import dev.segue.gateway.turn.Switchboard;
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
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What {@code /metrics} reports: listeners' experience, each stage's share in it, the ledger and the replicas. */
public final class Metrics {
    private static final double[] SECONDS = {0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 30, 120};

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Counter requests = counter("requests", "Requests that have ended.", "finish", "key", "pipeline");
    private final Counter tokens = counter("tokens", "Tokens of requests that have ended.", "kind", "key", "pipeline");
    private final Counter failovers = counter("failovers", "Moves because a replica was lost.", "stage", "stage_id");
    private final Counter refusals =
            counter("refusals", "What callers were refused.", "edge", "code", "stage", "limit", "key", "pipeline");
    private final Counter dropped = counter("work_ahead_dropped", "Requests made on a guess that proved wrong.");
    private final Histogram duration = histogram("request", "From a request's arrival to its end.", "pipeline");
    private final Histogram queue = histogram("request_queue", "A request's wait behind others.", "stage", "stage_id");
    private final Histogram compute = histogram("request_compute", "A request's compute.", "stage", "stage_id");
    private final Histogram voiceWait = histogram("voice_wait", "The wait for a voice, stalls included.", "pipeline");
    private final Histogram stalls = histogram("stall", "Gaps heard by a listener who began at once.", "pipeline");
    private final Histogram lead = histogram("lead", "Audio not yet played when its reply ended.", "pipeline");

    /** Adds the metrics that are read at each scrape. */
    public void watch(Switchboard switchboard, Supplier<List<Attribution>> sessions) {
        registry.register(new ReplicaMetrics(switchboard::replicas));
        List<Attribution> always = switchboard.plan().pipelines().stream()
                .map(pipeline -> new Attribution("", pipeline.name()))
                .toList();
        live("requests", "Requests that are running.", switchboard::liveRequests, always);
        live("sessions", "Sessions that are open.", sessions, always);
        pools("capacity", "What each pool holds.", () -> switchboard.ledger().getCapacitiesMap());
        pools(
                "reserved",
                "What replicas have leased.",
                () -> switchboard.ledger().getReservedMap());
        gauge("ledger_quarantined", "Leases whose process has not been seen gone.")
                .callback(to -> to.call(switchboard.ledger().getQuarantinedCount()))
                .register(registry);
        gauge("gateway_leased_bytes", "What the gateway holds for its callers.")
                .labelNames("use")
                .callback(to ->
                        switchboard.memory().byName().forEach((use, held) -> to.call((double) held.leased(), use)))
                .register(registry);
        // A series that first appears at 1 shows no increase.
        switchboard
                .plan()
                .stages()
                .forEach(stage -> failovers.initLabelValues(stage.role().label(), Integer.toString(stage.stageId())));
        always.forEach(whose ->
                Stream.of(duration, voiceWait, stalls, lead).forEach(times -> times.initLabelValues(whose.pipeline())));
    }

    public void record(TurnReport report) {
        report.end()
                .getStageTimesList()
                .forEach(time -> failovers.labelValues(labels(time)).inc(time.getFailovers()));
        dropped.inc(report.dropped() ? 1 : 0);
        if (report.isBackground()) {
            return;
        }
        String key = report.attribution().key();
        String pipeline = report.attribution().pipeline();
        requests.labelValues(report.finish(), key, pipeline).inc();
        tokens.labelValues("prompt", key, pipeline).inc(report.end().getUsage().getPromptTokens());
        tokens.labelValues("completion", key, pipeline)
                .inc(report.end().getUsage().getCompletionTokens());
        duration.labelValues(pipeline).observe(seconds(report.elapsed()));
        for (StageTime time : report.end().getStageTimesList()) {
            queue.labelValues(labels(time)).observe(time.getQueueS());
            compute.labelValues(labels(time)).observe(time.getComputeS());
        }
        if (report.options().playback() == Playback.LIVE) {
            report.voiceWait().ifPresent(wait -> {
                voiceWait.labelValues(pipeline).observe(seconds(wait));
                report.silences().stream()
                        .skip(1)
                        .forEach(stall -> stalls.labelValues(pipeline).observe(seconds(stall)));
                lead.labelValues(pipeline).observe(seconds(report.lead()));
            });
        }
    }

    /** Only the name of a limit that was full becomes a label, since a caller can make up the other params. */
    void refused(String edge, Attribution whose, Failure why) {
        String limit = why.getCode() == FailureCode.FAILURE_CODE_FULL ? why.getParam() : "";
        refusals.labelValues(edge, LogLine.code(why), why.getStage(), limit, whose.key(), whose.pipeline())
                .inc();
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

    /** The series in {@code always} are there even at zero. */
    private void live(String name, String help, Supplier<List<Attribution>> holders, List<Attribution> always) {
        gauge("live_" + name, help)
                .labelNames("key", "pipeline")
                .callback(to -> {
                    List<Attribution> now = holders.get();
                    Stream.concat(always.stream(), now.stream())
                            .distinct()
                            .forEach(
                                    whose -> to.call(Collections.frequency(now, whose), whose.key(), whose.pipeline()));
                })
                .register(registry);
    }

    private static String[] labels(StageTime time) {
        return new String[] {time.getRole(), Integer.toString(time.getStageId())};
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
