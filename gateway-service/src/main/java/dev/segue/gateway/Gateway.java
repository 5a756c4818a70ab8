package dev.segue.gateway;

import dev.segue.deployment.Notice;
import dev.segue.deployment.Plan;
import dev.segue.gateway.edge.Aborts;
import dev.segue.gateway.edge.ApiKey;
import dev.segue.gateway.routing.Discovery;
import dev.segue.gateway.routing.Endpoints;
import dev.segue.gateway.routing.Fleet;
import dev.segue.gateway.routing.StageChannels;
import dev.segue.gateway.session.Sessions;
import dev.segue.gateway.telemetry.Metrics;
import dev.segue.gateway.telemetry.Refusals;
import dev.segue.gateway.telemetry.RequestLog;
import dev.segue.gateway.telemetry.SessionLog;
import dev.segue.gateway.telemetry.Traces;
import dev.segue.gateway.time.NanoClock;
import dev.segue.gateway.time.Ticker;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.TurnReport;
import dev.segue.operations.MeshSecret;
import dev.segue.operations.Tls;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Puts a gateway together, and takes it apart in the order that lets running replies finish. */
public final class Gateway implements AutoCloseable {
    /** The grain of pacing, liveness and timeouts. */
    private static final Duration TICK = Duration.ofMillis(50);

    /** A new replica is to get work within ten seconds, of which cluster DNS may take five. */
    private static final Duration DNS_POLL = Duration.ofSeconds(2);

    private final Plan plan;
    private final Tls tls;
    private final ApiKey key;
    private final Optional<Traces> traces;
    private final Metrics metrics = new Metrics();
    private final Refusals refusals = new Refusals(metrics, NanoClock.SYSTEM);
    private final Fleet fleet;
    private final Children children;
    private final Pipeline pipeline;
    private final Sessions sessions;
    private final Aborts aborts;
    private final List<Ticker> tickers;
    private volatile @Nullable Edges edges;

    /** Starts the stages that the plan runs locally and looks for the others, without waiting for either. */
    public Gateway(Plan plan, Map<String, String> environment, Consumer<Notice.Progress> progress) {
        this.plan = plan;
        tls = Tls.from(environment);
        key = ApiKey.from(environment);
        traces = Traces.from(environment);
        MeshSecret secret = MeshSecret.from(environment).orRandom();
        fleet = new Fleet(plan, new StageChannels(tls.towardsStages(), secret.shown())::open, NanoClock.SYSTEM);
        children = new Children(plan, fleet, secret, progress);
        pipeline = new Pipeline(plan, fleet, children::ledger, NanoClock.SYSTEM, this::report);
        sessions = new Sessions(pipeline, new SessionLog(refusals), NanoClock.SYSTEM);
        aborts = new Aborts(pipeline, key, tls.towardsPeers());
        metrics.watch(pipeline, sessions::count);
        Discovery discovery = new Discovery(plan, fleet, Endpoints.SYSTEM);
        tickers = List.of(
                new Ticker("liveness", TICK, fleet::tick),
                new Ticker("pacing", TICK, pipeline::tick),
                new Ticker("sessions", TICK, sessions::tick),
                new Ticker("discovery", DNS_POLL, discovery::poll));
    }

    /** Opens the ports at once, so that health can say what is missing, and returns when the local stages are ready. */
    public Notice.Ready serve(String host, int httpPort, int grpcPort) {
        List<Object> services = List.of(pipeline, sessions, aborts, metrics, refusals, key);
        Edges opened = Edges.open(services, plan.gateway(), tls, host, httpPort, grpcPort);
        edges = opened;
        children.awaitReady();
        fleet.awaitLocalStages();
        return opened.ports();
    }

    public Pipeline pipeline() {
        return pipeline;
    }

    @Override
    public void close() {
        sessions.drain();
        pipeline.drain(plan.gateway().drainTimeout());
        sessions.awaitDrained();
        Edges opened = edges;
        if (opened != null) {
            opened.close();
        }
        tickers.forEach(Ticker::close);
        aborts.close();
        fleet.close();
        children.close();
        traces.ifPresent(Traces::close);
    }

    private void report(TurnReport report) {
        RequestLog.write(report);
        metrics.record(report);
        traces.ifPresent(exporter -> exporter.record(report));
    }
}
