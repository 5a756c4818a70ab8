package dev.segue.gateway.turn;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.segue.deployment.plan.PipelinePlan;
import dev.segue.deployment.plan.Plan;
import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.access.Team;
import dev.segue.gateway.memory.Allotments;
import dev.segue.gateway.pacing.Pacer;
import dev.segue.gateway.routing.Fleet;
import dev.segue.gateway.time.NanoClock;
import dev.segue.gateway.voices.VoiceShelf;
import dev.segue.operations.memory.RecentCache;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import dev.segue.v1.GetStatusResponse;
import dev.segue.v1.LedgerStatus;
import dev.segue.v1.ReplicaStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What a gateway's pipelines share: the stages, the memory and the live requests. Safe for any thread. */
public final class Switchboard {
    /** How many ended requests are remembered, so that aborting one again is harmless rather than unknown. */
    private static final int REMEMBERED_IDS = 4096;

    /** Each key has ids of its own, so that none can learn of another's request, or abort it. */
    private record Ticket(String key, String id) {}

    private final Plan plan;
    private final Fleet fleet;
    private final Supplier<LedgerStatus> ledger;
    private final NanoClock clock;
    private final Consumer<TurnReport> onEnd;
    private final VoiceShelf voices;
    private final Pacer pacer;
    private final Allotments memory;
    private final Map<Ticket, Turn> live = new HashMap<>();
    private final Multiset<String> directByKey = HashMultiset.create();
    private final RecentCache<Ticket, Boolean> ended = RecentCache.ofCount(REMEMBERED_IDS);
    private final Set<ReplyStream> beingRead = ConcurrentHashMap.newKeySet();
    private volatile boolean draining;
    private volatile boolean refusing;

    public Switchboard(
            Plan plan,
            Fleet fleet,
            VoiceShelf voices,
            Supplier<LedgerStatus> ledger,
            NanoClock clock,
            Consumer<TurnReport> onEnd) {
        this.plan = plan;
        this.fleet = fleet;
        this.voices = voices;
        this.ledger = ledger;
        this.clock = clock;
        this.onEnd = onEnd;
        this.pacer = new Pacer(clock);
        this.memory = Allotments.of(plan.gateway());
    }

    public Plan plan() {
        return plan;
    }

    public VoiceShelf voices() {
        return voices;
    }

    public Allotments memory() {
        return memory;
    }

    /** Those that the team may use, in deploy.yaml's order. */
    public List<Pipeline> pipelines(Team team) {
        return allowed(team)
                .map(pipeline -> new Pipeline(this, fleet, pipeline, team))
                .toList();
    }

    /**
     * The pipeline that a request's {@code model} picks. Stock clients send their makers' names, so one that is not a
     * pipeline's gets the team's first.
     *
     * @throws SegueException FORBIDDEN if the team may not use it
     */
    public Pipeline pipeline(Team team, String model) {
        return plan.pipelines().stream()
                .filter(pipeline -> pipeline.name().equals(model))
                .findFirst()
                .or(() -> allowed(team).findFirst())
                .filter(pipeline -> team.mayUse(pipeline.name()))
                .map(pipeline -> new Pipeline(this, fleet, pipeline, team))
                .orElseThrow(() -> SegueException.forbidden(
                        "model",
                        "The key " + team.name() + " may not use that pipeline. /v1/models lists those that it may."));
    }

    /**
     * Aborts the team's request that has this id now, and waits until every stage has let go of it.
     *
     * @return false if it was over or stopping already
     * @throws SegueException NOT_FOUND if none of its live or recent requests has the id
     */
    public boolean abort(Team team, String id) {
        Ticket ticket = new Ticket(team.name(), RequestIds.checked(id));
        Turn turn;
        synchronized (this) {
            turn = live.get(ticket);
            if (turn == null && ended.get(ticket).isEmpty()) {
                throw new SegueException(
                        FailureCode.FAILURE_CODE_NOT_FOUND, "request_id", "No request has the id " + id + ".", null);
            }
        }
        if (turn == null) {
            return false;
        }
        boolean first = turn.abort();
        turn.awaitEnd();
        return first;
    }

    public synchronized boolean isLive(Team team, String id) {
        return live.containsKey(new Ticket(team.name(), id));
    }

    /** Whose each live request is. */
    public List<Attribution> liveRequests() {
        return liveTurns().stream().map(Turn::attribution).toList();
    }

    public LedgerStatus ledger() {
        return ledger.get();
    }

    /** Takes up to half a second if a replica is frozen. */
    public List<ReplicaStatus> replicas() {
        return fleet.status(_ -> true);
    }

    /** The operator sees everything. A stage's load and totals would tell any other team what its neighbours do. */
    public GetStatusResponse status(Team team) {
        List<String> names = allowed(team).map(PipelinePlan::name).toList();
        GetStatusResponse.Builder status = GetStatusResponse.newBuilder()
                .setPipeline(names.isEmpty() ? "" : names.getFirst())
                .addAllPipelines(names)
                .setRequests((int) liveRequests().stream()
                        .filter(whose -> team.isOperator() || whose.key().equals(team.name()))
                        .count());
        if (team.isOperator()) {
            return status.setLedger(ledger()).addAllStages(replicas()).build();
        }
        for (ReplicaStatus replica : fleet.status(
                id -> allowed(team).anyMatch(pipeline -> pipeline.stageIds().contains(id)))) {
            status.addStagesBuilder()
                    .setStageId(replica.getStageId())
                    .setRole(replica.getRole())
                    .setReplica(replica.getReplica())
                    .setState(replica.getState());
        }
        return status.build();
    }

    /** Why not every pipeline can serve, naming the stage; empty if they can. Never waits. */
    public Optional<String> unready() {
        return draining ? Optional.of("The gateway is shutting down.") : fleet.unready();
    }

    /** As {@link #unready}, but empty as long as one pipeline can serve. */
    public Optional<String> useless() {
        boolean oneServes = plan.pipelines().stream()
                .anyMatch(pipeline -> pipeline.stageIds().stream()
                        .allMatch(id -> fleet.pool(id).unready().isEmpty()));
        return oneServes && !draining ? Optional.empty() : unready();
    }

    /** Does what time alone makes due: pacing, timeouts and dropping stalled readers. Call it many times a second. */
    public void tick() {
        pacer.repace();
        liveTurns().forEach(Turn::checkDeadlines);
        Duration patience = plan.gateway().stalledClientTimeout();
        beingRead.removeIf(reply -> !reply.isWatched());
        for (ReplyStream reply : beingRead) {
            if (reply.readerAwayNanos() >= patience.toNanos()) {
                reply.drop(new SegueException(
                        FailureCode.FAILURE_CODE_TIMEOUT,
                        "The client read nothing for " + patience.toSeconds() + " s."));
            }
        }
    }

    /** Says that the gateway is shutting down to whoever asks, but still serves. */
    public void turnUnready() {
        draining = true;
    }

    public boolean isDraining() {
        return draining;
    }

    /** Completes when the requests that are live now have ended. */
    public CompletableFuture<Void> liveRequestsEnded() {
        return CompletableFuture.allOf(liveTurns().stream().map(Turn::ended).toArray(CompletableFuture<?>[]::new));
    }

    /** Refuses new requests, and gives the running ones up to {@code timeout} before failing them. */
    public void drain(Duration timeout) {
        refusing = true;
        liveRequestsEnded()
                .completeOnTimeout(null, timeout.toNanos(), TimeUnit.NANOSECONDS)
                .join();
        List<Turn> unfinished = liveTurns();
        unfinished.forEach(turn -> turn.fail(SegueException.unavailable("The gateway shut down during the reply.")));
        unfinished.forEach(Turn::awaitEnd);
    }

    ReplyStream start(ValidRequest request, TurnOptions options) {
        Team team = request.pipeline().team();
        Ticket ticket = new Ticket(team.name(), request.id());
        // A session's requests are bounded by the number of sessions.
        boolean direct = options.origin() == null;
        Turn turn;
        synchronized (this) {
            if (refusing) {
                throw SegueException.unavailable("The gateway is shutting down.");
            }
            if (live.containsKey(ticket)) {
                throw new SegueException(
                        FailureCode.FAILURE_CODE_DUPLICATE_ID,
                        "request_id",
                        "A request with the id " + request.id() + " is still running.",
                        null);
            }
            if (direct && directByKey.count(team.name()) >= team.grant().maxRequests()) {
                throw SegueException.full(
                        "max_requests",
                        "The key %s has its limit max_requests of %d running. Try again shortly."
                                .formatted(team.name(), team.grant().maxRequests()));
            }
            turn = new Turn(request, options, pacer, memory, clock);
            live.put(ticket, turn);
            directByKey.add(team.name(), direct ? 1 : 0);
        }
        ReplyStream reply = turn.start(report -> retire(ticket, direct, report));
        beingRead.add(reply);
        return reply;
    }

    private Stream<PipelinePlan> allowed(Team team) {
        return plan.pipelines().stream().filter(pipeline -> team.mayUse(pipeline.name()));
    }

    private synchronized List<Turn> liveTurns() {
        return List.copyOf(live.values());
    }

    private void retire(Ticket ticket, boolean direct, TurnReport report) {
        synchronized (this) {
            live.remove(ticket);
            directByKey.remove(ticket.key(), direct ? 1 : 0);
            ended.put(ticket, true);
        }
        var _ = report.options().used().thenAccept(used -> onEnd.accept(used ? report : report.asDropped()));
    }
}
