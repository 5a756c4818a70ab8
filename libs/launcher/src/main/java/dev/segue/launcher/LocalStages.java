package dev.segue.launcher;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Notice;
import dev.segue.deployment.child.ProcessTree;
import dev.segue.deployment.ledger.Ledger;
import dev.segue.deployment.ledger.LedgerSnapshot;
import dev.segue.deployment.ledger.Reservations;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.deployment.process.StartupCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;

/**
 * The stage replicas that a gateway runs as its own children. Each holds a lease in the ledger, and is replaced, with
 * back-off, when it dies or outgrows the lease. Thread-safe.
 */
public final class LocalStages implements AutoCloseable {
    /**
     * Hears of each replica's processes. For one replica the calls come from one thread, in the order starting, ready,
     * lost; ready may be skipped, and lost is not sent once {@link #close} has begun. They should return promptly.
     */
    public interface Listener {
        void starting(int stageId, int replica, long pid);

        /** The replica serves gRPC on this loopback port. */
        void ready(int stageId, int replica, long pid, int port);

        void lost(int stageId, int replica, String reason);

        /** May come from any thread. */
        void progress(Notice.Progress progress);

        /** A line that a replica logged, from any thread. It goes to standard error; JSON lines go as they are. */
        default void output(String owner, String line) {
            ProgressBars.onStandardError().println(line.startsWith("{") ? line : "[" + owner + "] " + line);
        }
    }

    /** How long closing waits, beyond the drain, before it leaves a process that will not die in quarantine. */
    private static final Duration CLOSE_TIME = Duration.ofSeconds(20);

    private final ReplicaKeeper.Context context;
    private final List<ReplicaKeeper> replicas = new ArrayList<>();
    private final List<CompletableFuture<Void>> runs = new ArrayList<>();
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final long startedAt;
    private final IdleFiller filler;

    private LocalStages(ReplicaKeeper.Context context) {
        this.context = context;
        this.startedAt = context.clock().now();
        this.filler = new IdleFiller(context.install(), this::cpuNanos);
        for (StagePlan stage : context.plan().stages()) {
            for (int index = 0; index < stage.replicas(); index++) {
                replicas.add(new ReplicaKeeper(context, stage, index));
            }
        }
    }

    /**
     * Reserves the whole pipeline, starts its replicas and returns without waiting for them.
     *
     * @param variables what the replicas get beside this process's environment
     * @throws DeploymentException if the pipeline does not fit its pools or this host, in which case nothing was started
     */
    public static LocalStages start(Plan plan, Map<String, String> variables, Listener listener) {
        return start(plan, listener, new Install(Install.defaultRoot(), variables), System::nanoTime);
    }

    static LocalStages start(Plan plan, Listener listener, Install install, LongSupplier nanoTime) {
        Reservations.checkHost(plan);
        Ledger ledger = new Ledger(plan.capacities());
        List<Ledger.Lease> leases = ledger.reserve(Reservations.claims(plan.stages()));
        LocalStages stages =
                new LocalStages(new ReplicaKeeper.Context(plan, install, ledger, new InitClock(nanoTime), listener));
        stages.launch(leases);
        return stages;
    }

    private void launch(List<Ledger.Lease> leases) {
        for (int i = 0; i < replicas.size(); i++) {
            ReplicaKeeper replica = replicas.get(i);
            Ledger.Lease lease = leases.get(i);
            var _ = replica.firstReady().whenComplete((_, failure) -> {
                if (failure != null) {
                    started.completeExceptionally(failure);
                }
            });
            runs.add(CompletableFuture.runAsync(
                    () -> replica.run(lease),
                    task -> Thread.ofPlatform().daemon().name(replica.name()).start(task)));
        }
        var _ = CompletableFuture.allOf(
                        replicas.stream().map(ReplicaKeeper::firstReady).toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> {
                    // Only a service that the launcher started looks after caches; a program that embeds this does not.
                    if (started.complete(null) && StartupCache.isManaged()) {
                        filler.start();
                    }
                });
    }

    /**
     * Blocks until every replica has served. Time does not count towards the init timeouts while a download or a
     * preparation is making progress.
     *
     * @throws DeploymentException with the cause, once everything has been stopped; also if interrupted or closed
     */
    public void awaitReady() {
        Duration timeout = context.plan().initTimeout();
        while (true) {
            try {
                started.get(250, TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException _) {
                if (context.clock().expired(startedAt, timeout)) {
                    started.completeExceptionally(new DeploymentException("The mesh was not ready within init_timeout ("
                            + timeout.toSeconds() + " s). Still starting: " + stillStarting() + "."));
                }
            } catch (ExecutionException e) {
                close();
                Throwable cause = e.getCause() == null ? e : e.getCause();
                throw new DeploymentException(String.valueOf(cause.getMessage()), cause);
            } catch (InterruptedException e) {
                close();
                Thread.currentThread().interrupt();
                throw new DeploymentException("The start was interrupted.", e);
            }
        }
    }

    public LedgerSnapshot ledger() {
        return context.ledger().snapshot();
    }

    /** Kills a serving replica's process and starts another. It returns at once, and leaves one that is starting alone. */
    public void replace(int stageId, int replica, String reason) {
        replicas.stream().filter(each -> each.is(stageId, replica)).forEach(each -> each.replace(reason));
    }

    /** Lets every replica drain, kills those that do not, and returns when all are seen gone and the ledger is empty. */
    @Override
    public void close() {
        started.completeExceptionally(new DeploymentException("The mesh was stopped before it was ready."));
        replicas.forEach(ReplicaKeeper::beginClosing);
        filler.close();
        Duration limit = context.plan().gateway().drainTimeout().plus(CLOSE_TIME);
        CompletableFuture.allOf(runs.toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private long cpuNanos() {
        return ProcessTree.cpuNanos(ProcessHandle.current())
                + replicas.stream().mapToLong(ReplicaKeeper::cpuNanos).sum();
    }

    private String stillStarting() {
        return String.join(
                ", ",
                replicas.stream()
                        .filter(replica -> !replica.firstReady().isDone())
                        .map(ReplicaKeeper::name)
                        .toList());
    }
}
