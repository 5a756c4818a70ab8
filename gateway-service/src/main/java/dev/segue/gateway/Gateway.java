package dev.segue.gateway;

import dev.segue.deployment.Notice;
import dev.segue.deployment.plan.Plan;
import dev.segue.gateway.access.Keyring;
import dev.segue.gateway.access.Team;
import dev.segue.gateway.edge.Aborts;
import dev.segue.gateway.routing.Discovery;
import dev.segue.gateway.routing.Endpoints;
import dev.segue.gateway.routing.Fleet;
import dev.segue.gateway.routing.RemoteLeases;
import dev.segue.gateway.routing.StageChannels;
import dev.segue.gateway.session.Sessions;
import dev.segue.gateway.telemetry.Metrics;
import dev.segue.gateway.telemetry.Refusals;
import dev.segue.gateway.telemetry.RequestLog;
import dev.segue.gateway.telemetry.SessionLog;
import dev.segue.gateway.telemetry.SessionWebhook;
import dev.segue.gateway.telemetry.Traces;
import dev.segue.gateway.time.NanoClock;
import dev.segue.gateway.time.Ticker;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.gateway.turn.TurnReport;
import dev.segue.gateway.voices.VoiceShelf;
import dev.segue.operations.MeshSecret;
import dev.segue.operations.Secret;
import dev.segue.operations.Tls;
import dev.segue.phrasing.Phraser;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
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

    private static final Duration KEYS_POLL = Duration.ofMillis(500);

    private final Plan plan;
    private final Tls tls;
    private final Keyring keys;
    private final Optional<Traces> traces;
    private final Optional<SessionWebhook> webhook;
    private final Metrics metrics = new Metrics();
    private final Refusals refusals = new Refusals(metrics, NanoClock.SYSTEM);
    private final Fleet fleet;
    private final Children children;
    private final Switchboard switchboard;
    private final Sessions sessions;
    private final Aborts aborts;
    private final List<Ticker> tickers;
    private volatile @Nullable Edges edges;

    /** Starts the stages that the plan runs locally and looks for the others, without waiting for either. */
    public Gateway(Plan plan, Map<String, String> environment, Consumer<Notice.Progress> progress) {
        this.plan = plan;
        tls = Tls.from(environment);
        keys = new Keyring(plan, environment);
        traces = Traces.from(environment);
        webhook = Optional.ofNullable(plan.gateway().sessionWebhook())
                .map(url -> new SessionWebhook(
                        url, Secret.from(environment, SessionWebhook.SECRET_VARIABLE), SessionWebhook.USUAL_PAUSES));
        MeshSecret secret = MeshSecret.from(environment).orRandom();
        fleet = new Fleet(plan, new StageChannels(tls.towardsStages(), secret.shown()), NanoClock.SYSTEM);
        children = new Children(plan, fleet, secret, progress);
        RemoteLeases others = new RemoteLeases(plan, fleet);
        switchboard = new Switchboard(
                plan,
                fleet,
                new VoiceShelf(environment),
                () -> others.addedTo(children.ledger()),
                NanoClock.SYSTEM,
                this::report);
        sessions = new Sessions(
                switchboard,
                new SessionLog(refusals),
                record -> webhook.ifPresent(to -> to.post(record)),
                NanoClock.SYSTEM);
        aborts = new Aborts(switchboard, tls.towardsPeers());
        metrics.watch(switchboard, sessions::live);
        Discovery discovery = new Discovery(plan, fleet, Endpoints.SYSTEM);
        tickers = List.of(
                new Ticker("liveness", TICK, fleet::tick),
                new Ticker("pacing", TICK, switchboard::tick),
                new Ticker("sessions", TICK, sessions::tick),
                new Ticker("keys", KEYS_POLL, this::reviewKeys),
                new Ticker("discovery", DNS_POLL, discovery::poll));
    }

    /** Opens the ports at once, so that health can say what is missing, and returns when the local stages are ready. */
    public Notice.Ready serve(String host, int httpPort, int grpcPort) {
        List<Object> services = List.of(switchboard, sessions, aborts, metrics, refusals, keys);
        Edges opened = Edges.open(services, plan.gateway(), tls, host, httpPort, grpcPort);
        edges = opened;
        Phraser.warmUp();
        children.awaitReady();
        fleet.awaitLocalStages();
        checkVoices();
        return opened.ports();
    }

    public Switchboard switchboard() {
        return switchboard;
    }

    @Override
    public void close() {
        Optional<Edges> opened = Optional.ofNullable(edges);
        new Drain(switchboard, sessions, plan.gateway().drainTimeout())
                .run(() -> opened.ifPresent(Edges::askClientsToReconnect));
        opened.ifPresent(Edges::close);
        tickers.forEach(Ticker::close);
        aborts.close();
        fleet.close();
        children.close();
        webhook.ifPresent(SessionWebhook::close);
        traces.ifPresent(Traces::close);
    }

    private void reviewKeys() {
        keys.poll();
        sessions.endUnless(keys::stillAdmits);
    }

    /** Only a talker knows its voices, so a pipeline's cannot be checked with the rest of deploy.yaml. */
    private void checkVoices() {
        for (Pipeline pipeline : switchboard.pipelines(Team.operator(new Secret("")))) {
            try {
                var _ = pipeline.voices();
            } catch (SegueException e) {
                if (e.code() != FailureCode.FAILURE_CODE_UNAVAILABLE) {
                    throw e;
                }
            }
        }
    }

    private void report(TurnReport report) {
        RequestLog.write(report);
        metrics.record(report);
        traces.ifPresent(exporter -> exporter.record(report));
    }
}
