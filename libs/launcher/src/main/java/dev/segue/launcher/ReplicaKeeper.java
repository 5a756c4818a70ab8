package dev.segue.launcher;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Notice;
import dev.segue.deployment.child.ChildProcess;
import dev.segue.deployment.ledger.Ledger;
import dev.segue.deployment.ledger.Reservations;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one replica of a stage running, one process after another, each under its own lease. One thread runs it. */
final class ReplicaKeeper {
    /** What all the replicas of a pipeline share. */
    record Context(Plan plan, Install install, Ledger ledger, InitClock clock, LocalStages.Listener listener) {}

    /** How often a process's memory and its init timeout are checked. */
    private static final Duration TICK = Duration.ofMillis(500);

    /** What a draining stage gets, beyond the drain itself, to exit. */
    private static final Duration EXIT_TIME = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(ReplicaKeeper.class);

    private final Context context;
    private final StagePlan stage;
    private final int index;
    private final String name;
    private final Wakeup wakeup = new Wakeup();
    private final CompletableFuture<Void> firstReady = new CompletableFuture<>();

    private volatile boolean closing;

    /** Completed with a reason to end the process that is serving now; null while none is. */
    private volatile @Nullable CompletableFuture<String> eviction;

    private volatile @Nullable ChildProcess running;
    private Duration served = Duration.ZERO;

    ReplicaKeeper(Context context, StagePlan stage, int index) {
        this.context = context;
        this.stage = stage;
        this.index = index;
        this.name = Reservations.claim(context.plan().stages(), stage, index).owner();
    }

    String name() {
        return name;
    }

    boolean is(int stageId, int replica) {
        return stage.stageId() == stageId && index == replica;
    }

    /** Fails if the first process never serves; such a replica is not restarted. */
    CompletableFuture<Void> firstReady() {
        return firstReady;
    }

    void replace(String reason) {
        CompletableFuture<String> serving = eviction;
        if (serving != null) {
            serving.complete(reason);
            wakeup.signal();
        }
    }

    /** Of the current process and its descendants. */
    long cpuNanos() {
        ChildProcess process = running;
        return process == null ? 0 : process.cpuNanos();
    }

    void beginClosing() {
        closing = true;
        wakeup.signal();
    }

    /** Returns once the replica is closed and its lease is free. */
    void run(Ledger.Lease first) {
        Backoff backoff = new Backoff();
        Ledger.Lease lease = first;
        for (int generation = 1; ; generation++) {
            runProcess(lease, generation);
            if (closing || firstReady.isCompletedExceptionally()) {
                return;
            }
            long restartAt = System.nanoTime() + backoff.after(served).toNanos();
            while (!closing && restartAt - System.nanoTime() > 0) {
                wakeup.await(Duration.ofNanos(restartAt - System.nanoTime()));
            }
            if (closing) {
                return;
            }
            lease = context.ledger()
                    .reserve(List.of(Reservations.claim(context.plan().stages(), stage, index)))
                    .getFirst();
        }
    }

    private void runProcess(Ledger.Lease lease, int generation) {
        served = Duration.ZERO;
        Worker worker;
        try {
            worker = spawn(generation);
        } catch (IOException | DeploymentException e) {
            lease.release();
            reportLoss(String.valueOf(e.getMessage()));
            return;
        }
        ChildProcess process = worker.process();
        running = process;
        lease.occupy(process::isGone);
        tell(listener -> listener.starting(stage.stageId(), index, process.pid()));

        String reason = watch(worker);
        lease.release();
        reportLoss(reason);
        boolean drains = closing && worker.ready().isDone();
        process.stop(drains ? context.plan().gateway().drainTimeout().plus(EXIT_TIME) : Duration.ZERO);
        while (!lease.release()) {
            LOG.warn("{} (pid {}) has outlived SIGKILL; its lease stays quarantined", name, process.pid());
            process.stop(Duration.ZERO);
        }
    }

    private Worker spawn(int generation) throws IOException {
        return Worker.ofStage(
                context.install().providing(stage, this::progressed, () -> closing),
                stage,
                context.plan().gateway(),
                List.of("--port", "0", "--generation", Integer.toString(generation)),
                this::progressed,
                line -> tell(listener -> listener.output(name, line)));
    }

    /** Waits until the process ends or has to, and says why. */
    private String watch(Worker worker) {
        long pid = worker.process().pid();
        CompletableFuture<String> end = worker.ended();
        wakeup.signalAfter(end);
        wakeup.signalAfter(worker.ready());
        Duration timeout = context.plan().stageInitTimeout();
        long leased = stage.demands().getOrDefault(Ledger.HOST_RAM, Long.MAX_VALUE);
        long since = context.clock().now();
        while (!closing && !end.isDone()) {
            if (eviction == null && worker.ready().isDone()) {
                since = context.clock().now();
                eviction = end;
                tell(listener -> listener.ready(
                        stage.stageId(), index, pid, worker.ready().join().grpcPort()));
                firstReady.complete(null);
            } else if (eviction == null && context.clock().expired(since, timeout)) {
                end.complete("it was not ready within stage_init_timeout (" + timeout.toSeconds() + " s)");
            }
            long resident = worker.process().residentBytes();
            if (resident > leased) {
                end.complete("it outgrew its lease: " + ByteSizes.exact(resident) + " resident against a host_ram"
                        + " demand of " + ByteSizes.exact(leased) + ". Raise the demand or memory_overhead_bytes");
            }
            wakeup.await(TICK);
        }
        served = Duration.ofNanos(eviction == null ? 0 : context.clock().now() - since);
        eviction = null;
        return end.getNow("the mesh is stopping");
    }

    private void reportLoss(String reason) {
        boolean neverServed = firstReady.completeExceptionally(new DeploymentException(
                "Stage " + stage.stageId() + " (" + stage.role().label() + ") did not start: " + reason));
        if (!closing) {
            if (!neverServed) {
                LOG.warn("{} is lost and will be replaced: {}", name, reason);
            }
            tell(listener -> listener.lost(stage.stageId(), index, reason));
        }
    }

    private void progressed(Notice.Progress progress) {
        context.clock().progressed();
        tell(listener -> listener.progress(progress));
    }

    /** A listener's fault must not leave a process without its supervisor. */
    private void tell(Consumer<LocalStages.Listener> news) {
        try {
            news.accept(context.listener());
        } catch (RuntimeException e) {
            LOG.error("The listener failed on news of {}", name, e);
        }
    }
}
