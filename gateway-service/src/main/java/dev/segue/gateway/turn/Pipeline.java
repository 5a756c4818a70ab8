package dev.segue.gateway.turn;

import dev.segue.deployment.Plan;
import dev.segue.deployment.StageRole;
import dev.segue.gateway.memory.Allotments;
import dev.segue.gateway.pacing.Pacer;
import dev.segue.gateway.routing.Fleet;
import dev.segue.gateway.routing.StagePool;
import dev.segue.gateway.time.NanoClock;
import dev.segue.proto.SegueException;
import dev.segue.v1.Abilities;
import dev.segue.v1.DescribeResponse;
import dev.segue.v1.FailureCode;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GetStatusResponse;
import dev.segue.v1.LedgerStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The mesh as every edge sees it: one request type in, one event stream out. Safe for any thread. */
public final class Pipeline {
    /** How many ended requests are remembered, so that aborting one again is harmless rather than unknown. */
    private static final int REMEMBERED_IDS = 4096;

    private final Plan plan;
    private final Fleet fleet;
    private final Supplier<LedgerStatus> ledger;
    private final NanoClock clock;
    private final Consumer<TurnReport> onEnd;
    private final Pacer pacer;
    private final Allotments memory;
    private final RequestRules rules;
    private final Map<String, Turn> live = new HashMap<>();
    private final SequencedSet<String> endedIds = new LinkedHashSet<>();
    private final Set<ReplyStream> beingRead = ConcurrentHashMap.newKeySet();
    private volatile boolean draining;

    public Pipeline(
            Plan plan, Fleet fleet, Supplier<LedgerStatus> ledger, NanoClock clock, Consumer<TurnReport> onEnd) {
        this.plan = plan;
        this.fleet = fleet;
        this.ledger = ledger;
        this.clock = clock;
        this.onEnd = onEnd;
        this.pacer = new Pacer(clock);
        this.memory = Allotments.of(plan.gateway());
        this.rules = new RequestRules(
                plan,
                this::voices,
                () -> described(StageRole.VISION).getAbilities().getHears());
    }

    public Plan plan() {
        return plan;
    }

    public Allotments memory() {
        return memory;
    }

    /** Refuses what {@link #start} would for the request's own sake, and starts nothing. */
    public void check(GenerateRequest request) {
        var _ = rules.check(request);
    }

    /**
     * Starts a request, without waiting for any stage. The caller must close the reply.
     *
     * @throws SegueException if it is invalid, its id is live, or a stage that it needs is full or unready
     */
    public ReplyStream start(GenerateRequest request, TurnOptions options) {
        ValidRequest valid = rules.check(request);
        Turn turn;
        synchronized (this) {
            if (draining) {
                throw SegueException.unavailable("The gateway is shutting down.");
            }
            if (live.containsKey(valid.id())) {
                throw new SegueException(
                        FailureCode.FAILURE_CODE_DUPLICATE_ID,
                        "request_id",
                        "A request with the id " + valid.id() + " is still running.",
                        null);
            }
            turn = new Turn(valid, options, plan, fleet, pacer, memory, clock);
            live.put(valid.id(), turn);
        }
        ReplyStream reply = turn.start(this::retire);
        beingRead.add(reply);
        return reply;
    }

    /**
     * Aborts the request that has this id now, and waits until every stage has let go of it.
     *
     * @return false if it was over or stopping already
     * @throws SegueException NOT_FOUND if no live or recent request has the id
     */
    public boolean abort(String id) {
        Turn turn;
        synchronized (this) {
            turn = live.get(RequestIds.checked(id));
            if (turn == null && !endedIds.contains(id)) {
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

    public synchronized boolean isLive(String id) {
        return live.containsKey(id);
    }

    public synchronized int liveRequests() {
        return live.size();
    }

    public LedgerStatus ledger() {
        return ledger.get();
    }

    /** Takes up to half a second if a replica is frozen. */
    public GetStatusResponse status() {
        return GetStatusResponse.newBuilder()
                .setPipeline(plan.pipeline())
                .setRequests(liveRequests())
                .setLedger(ledger())
                .addAllStages(fleet.status())
                .build();
    }

    /** Why the mesh is not ready, naming the stage; empty if it is. Never waits. */
    public Optional<String> unready() {
        return draining ? Optional.of("The gateway is shutting down.") : fleet.unready();
    }

    /** The talker's voices, the default first; none without a talker. Refuses as unavailable if it is not ready. */
    public List<String> voices() {
        Optional<StagePool> talkers = fleet.pool(StageRole.TALKER);
        List<Abilities> ready = talkers.map(StagePool::everyAbility).orElse(List.of());
        if (talkers.isPresent() && ready.isEmpty()) {
            throw SegueException.unavailable(talkers.get().unready().orElse("The talker has only just become ready."))
                    .in(StageRole.TALKER.label());
        }
        return ready.stream()
                .flatMap(talker -> talker.getVoicesList().stream())
                .distinct()
                .toList();
    }

    /** What the stage in that role last said of itself. Empty if there is none, or it has never been ready. */
    public DescribeResponse described(StageRole role) {
        return fleet.pool(role).map(StagePool::lastReport).orElse(DescribeResponse.getDefaultInstance());
    }

    /** Does what time alone makes due: pacing, timeouts and dropping stalled readers. Call it many times a second. */
    public void tick() {
        pacer.repace();
        liveTurns().forEach(Turn::checkDeadline);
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

    /** Turns unready, refuses new requests, and gives the running ones up to {@code timeout} before failing them. */
    public void drain(Duration timeout) {
        draining = true;
        CompletableFuture.allOf(liveTurns().stream().map(Turn::ended).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, timeout.toNanos(), TimeUnit.NANOSECONDS)
                .join();
        List<Turn> unfinished = liveTurns();
        unfinished.forEach(turn -> turn.fail(SegueException.unavailable("The gateway shut down during the reply.")));
        unfinished.forEach(Turn::awaitEnd);
    }

    private synchronized List<Turn> liveTurns() {
        return List.copyOf(live.values());
    }

    private void retire(TurnReport report) {
        synchronized (this) {
            live.remove(report.id());
            endedIds.addLast(report.id());
            if (endedIds.size() > REMEMBERED_IDS) {
                endedIds.removeFirst();
            }
        }
        var _ = report.options().used().thenAccept(used -> onEnd.accept(used ? report : report.asDropped()));
    }
}
