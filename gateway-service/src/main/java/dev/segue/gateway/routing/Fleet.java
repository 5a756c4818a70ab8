package dev.segue.gateway.routing;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.time.NanoClock;
import dev.segue.v1.ReplicaStatus;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every replica of every stage: who is there, who is alive, and who shares a host with whom. */
public final class Fleet implements AutoCloseable {
    /** Told, on every tick, of a replica that has been lost for so long that its process is taken to be frozen. */
    public interface FrozenListener {
        void frozen(int stageId, int replica);
    }

    /** Where the replicas are that the gateway runs itself. */
    public static final String CHILDREN_HOST = "127.0.0.1";

    private static final Logger log = LoggerFactory.getLogger(Fleet.class);

    /** A replica that misses this many liveness timeouts is not just busy. */
    private static final int FROZEN_AFTER_TIMEOUTS = 8;

    /**
     * Every gateway watches every replica, so heartbeats would grow as their product. For each this many replicas of a stage,
     * those on which this gateway has no call skip one more. It then gets at most 64 a second from them, however many they are.
     */
    static final int REPLICAS_PER_SKIPPED_BEAT = 16;

    private final Map<Integer, StagePool> pools = new LinkedHashMap<>();
    private final Set<List<Integer>> startingChildren = ConcurrentHashMap.newKeySet();
    private final Hosts hosts = new Hosts(host -> host.equals(CHILDREN_HOST) ? startingChildren.size() : 0);
    private final StageChannels channels;
    private final NanoClock clock;
    private final Duration livenessTimeout;
    private volatile FrozenListener frozenListener = (_, _) -> {};
    private long lastTickNanos;

    public Fleet(Plan plan, StageChannels channels, NanoClock clock) {
        plan.stages().forEach(stage -> pools.put(stage.stageId(), new StagePool(stage)));
        this.channels = channels;
        this.clock = clock;
        this.livenessTimeout = plan.gateway().livenessTimeout();
        this.lastTickNanos = clock.nanos();
    }

    public StagePool pool(int stageId) {
        return Objects.requireNonNull(pools.get(stageId));
    }

    public void onFrozen(FrozenListener listener) {
        frozenListener = listener;
    }

    /** Connects to a replica, in place of any that had its index. */
    public void add(int stageId, int index, String address) {
        StagePool pool = pool(stageId);
        Replica.Observer observer = new Replica.Observer() {
            @Override
            public void stateChanged(Replica changed) {
                pool.membersChanged();
            }

            @Override
            public void workChanged(Replica changed) {
                hosts.shareCores(changed.host());
            }
        };
        Replica replica = pool.plan().role() == StageRole.FILTER
                ? new FilterReplica(pool.plan(), address, channels.openToFilter(address), clock, observer)
                : new StageReplica(address, channels.open(address), clock, observer);
        hosts.add(replica);
        pool.put(index, replica).ifPresent(this::retire);
        replica.connect();
        startingChildren.remove(List.of(stageId, index));
        hosts.shareCores(replica.host());
    }

    /** Lists a replica whose process is loading, and so has no address yet. */
    public void markStarting(int stageId, int index, long pid) {
        standIn(
                stageId,
                index,
                ReplicaStatus.newBuilder()
                        .setState(Replica.State.STARTING.label())
                        .setPid(pid));
        startingChildren.add(List.of(stageId, index));
        hosts.shareCores(CHILDREN_HOST);
    }

    /** Lists a replica whose process is gone. Its calls move. */
    public void markLost(int stageId, int index, String reason) {
        standIn(
                stageId,
                index,
                ReplicaStatus.newBuilder().setState(Replica.State.LOST.label()).setReason(reason));
        startingChildren.remove(List.of(stageId, index));
        hosts.shareCores(CHILDREN_HOST);
    }

    /** Why the mesh cannot serve every kind of request; empty if it can. */
    public Optional<String> unready() {
        return pools.values().stream().flatMap(pool -> pool.unready().stream()).reduce((a, b) -> a + " " + b);
    }

    /** Waits until every stage that the gateway runs itself has a ready replica. */
    public void awaitLocalStages() {
        for (StagePool pool : pools.values()) {
            while (pool.plan().replicas() > 0 && pool.unready().isPresent()) {
                pool.pause();
            }
        }
    }

    /** Asks all the replicas of these stages at once, so that frozen ones cost half a second between them. */
    public List<ReplicaStatus> status(IntPredicate stageIds) {
        List<CompletableFuture<ReplicaStatus>> asked = pools.values().stream()
                .filter(pool -> stageIds.test(pool.plan().stageId()))
                .flatMap(pool -> pool.statusTasks().stream())
                .map(task -> CompletableFuture.supplyAsync(task, Thread::startVirtualThread))
                .toList();
        return asked.stream().map(CompletableFuture::join).toList();
    }

    /** Gives up silent replicas and tries lost ones again. One thread calls this, many times a second. */
    public void tick() {
        long nowNanos = clock.nanos();
        boolean gatewayPaused = nowNanos - lastTickNanos > livenessTimeout.toNanos() / 2;
        lastTickNanos = nowNanos;
        for (StagePool pool : pools.values()) {
            Map<Integer, Replica> replicas = pool.replicas();
            replicas.forEach((index, replica) -> {
                if (gatewayPaused) {
                    replica.heard();
                }
                replica.skipBeats(replica.hasCalls() ? 0 : replicas.size() / REPLICAS_PER_SKIPPED_BEAT);
                checkLiveness(pool.plan(), index, replica);
                replica.connect();
            });
        }
    }

    @Override
    public void close() {
        pools.values().forEach(pool -> pool.replicas().values().forEach(this::retire));
    }

    void remove(int stageId, int index) {
        pool(stageId).remove(index, null).ifPresent(this::retire);
    }

    private void checkLiveness(StagePlan stage, int index, Replica replica) {
        long timeouts = replica.silenceNanos() / livenessTimeout.toNanos();
        boolean reliedOn = replica.state() == Replica.State.READY
                || replica.state() == Replica.State.DRAINING
                || replica.hasCalls();
        if (timeouts >= 1 && reliedOn) {
            String reason = "it sent no heartbeat for " + livenessTimeout.toMillis() + " ms";
            log.warn("Lost {} replica {} at {}: {}", stage.role().label(), index, replica.address(), reason);
            replica.lose(reason);
        } else if (timeouts >= FROZEN_AFTER_TIMEOUTS && replica.state() == Replica.State.LOST) {
            frozenListener.frozen(stage.stageId(), index);
        }
    }

    private void standIn(int stageId, int index, ReplicaStatus.Builder status) {
        pool(stageId).remove(index, status.build()).ifPresent(this::retire);
    }

    private void retire(Replica replica) {
        hosts.remove(replica);
        replica.close();
    }
}
