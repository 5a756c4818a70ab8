package dev.segue.text.batch;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.segue.kit.Watchdog;
import dev.segue.text.batch.Scheduler.Demand;
import dev.segue.text.batch.Scheduler.Kind;
import dev.segue.text.batch.Scheduler.Moment;
import dev.segue.text.batch.Scheduler.Share;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Steps all live sequences on one thread, which alone touches the pool. */
public final class Engine implements AutoCloseable {
    /**
     * How the loop suits its device. The leases of all open sequences must not exceed the context's cells, and there must
     * be fewer of them than it has ids.
     *
     * @param maxStepCells the most in one step, unless it is one bidirectional view
     * @param cheapStepCells how many take little longer than one does
     * @param idleCells how much of the pool may be kept for prompts to come
     * @param parkedBytes how much may be kept for them outside it
     * @param samplers how many threads choose a step's tokens
     * @param longestStep past which the device has hung
     */
    public record Settings(
            int maxStepCells, int cheapStepCells, int idleCells, long parkedBytes, int samplers, Duration longestStep) {
        /** Below this a step on a CPU spends much of its time on reading the weights. It takes 100 ms on two cores. */
        private static final int CHEAP_CPU_CELLS = 16;

        /** More would spend longer on waking than on sampling. */
        private static final int MAX_SAMPLERS = 16;

        /** The compute threads spin between steps, so helpers would find no core free. */
        public static Settings forCpu(int maxStepCells, long cacheBytes) {
            return new Settings(maxStepCells, CHEAP_CPU_CELLS, 0, cacheBytes, 1, Watchdog.LONG_JOB);
        }

        /** Copying a sequence's scattered cells off the device would take longer than computing them again. */
        public static Settings forGpu(int maxStepCells, int contextCells, int threads) {
            return new Settings(
                    maxStepCells,
                    maxStepCells,
                    contextCells,
                    0,
                    Math.min(threads, MAX_SAMPLERS),
                    Duration.ofSeconds(30));
        }
    }

    /** For threads that run grammars, which recurse in native code. Only what is used of it is resident. */
    public static final long STACK_BYTES = 256L << 20;

    /** A sequence that has been stalled this long leaves the pool, so that the others do not attend over it... */
    private static final long STALL_NANOS = Duration.ofSeconds(2).toNanos();

    /** ...unless it is so short that it costs them under a tenth of their speed. */
    private static final int STALL_CELLS = 256;

    private static final Logger log = LoggerFactory.getLogger(Engine.class);

    private final Scheduler scheduler;
    private final Crew samplers;
    private final IntSupplier threads;
    private final EngineContext context;
    private final Pool pool;
    private final StepTimes times = new StepTimes();
    private final List<Sequence> sequences = new ArrayList<>();
    private final Semaphore changes = new Semaphore(0);
    private final Thread thread;
    private final Watchdog watchdog;
    private volatile boolean closing;
    private boolean idle;
    private boolean afterLoneStep;

    /** Takes over the context. {@code threads} is asked before each step. */
    public Engine(EngineContext context, Settings settings, IntSupplier threads) {
        this.context = context;
        this.threads = threads;
        scheduler = new Scheduler(settings.maxStepCells(), settings.cheapStepCells());
        samplers = new Crew(settings.samplers());
        pool = new Pool(context, settings.idleCells(), settings.parkedBytes());
        thread = Thread.ofPlatform()
                .name("thinker")
                .stackSize(STACK_BYTES)
                .daemon()
                .unstarted(this::loop);
        watchdog = new Watchdog(thread, settings.longestStep());
        watchdog.start();
    }

    public synchronized Sequence open(Client client) {
        Sequence sequence = new Sequence(this, client);
        sequences.add(sequence);
        return sequence;
    }

    /** Makes the engine ask its clients again what they want. */
    public void wake() {
        changes.release();
    }

    synchronized void release(Sequence sequence) {
        sequence.closed = true;
        wake();
        boolean interrupted = false;
        while (sequence.inStep) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void loop() {
        while (!closing) {
            watchdog.run(this::advance);
            if (idle && !closing) {
                changes.acquireUninterruptibly();
            }
        }
        pool.close();
    }

    /** A failure outside a step is no sequence's, and would come again. It ends the thread, and so the replica. */
    private void advance() {
        changes.drainPermits();
        Step step = choose();
        idle = step.shares().isEmpty() && !pool.parkAhead();
        try {
            if (!step.shares().isEmpty()) {
                run(step);
            }
        } catch (RuntimeException | Error e) {
            log.error("A step failed", e);
            fail(step, e);
        }
    }

    private synchronized Step choose() {
        for (Iterator<Sequence> each = sequences.iterator(); each.hasNext(); ) {
            Sequence sequence = each.next();
            if (sequence.closed) {
                each.remove();
                sequence.end(pool);
            }
        }
        List<Demand<Sequence>> demands = new ArrayList<>(sequences.size());
        for (Sequence sequence : sequences) {
            Demand<Sequence> demand = sequence.demand(pool, System.nanoTime());
            if (demand != null) {
                demands.add(demand);
            }
        }
        Moment moment = new Moment(System.nanoTime(), times.nanosPerCell(), afterLoneStep);
        if (!demands.isEmpty()) {
            sequences.forEach(each -> each.stepAsideIfStalled(pool, moment.nowNanos() - STALL_NANOS, STALL_CELLS));
        }
        return new Step(scheduler.choose(demands, moment));
    }

    private void run(Step step) {
        boolean needsLess = false;
        for (Share<Sequence> share : step.shares()) {
            needsLess |= share.kind() != Kind.DECODE && share.sequence().reuse(pool);
        }
        if (needsLess) {
            return;
        }
        // Housekeeping is nobody's compute, so no abort waits for it.
        pool.prepare(step.cells());
        if (enter(step)) {
            try {
                afterLoneStep = step.shares().getFirst().kind().runsAlone();
                step.run(context, pool, threads.getAsInt(), times, samplers);
            } finally {
                leave(step);
            }
        }
    }

    private synchronized boolean enter(Step step) {
        for (Share<Sequence> share : step.shares()) {
            if (share.sequence().closed) {
                return false;
            }
        }
        step.shares().forEach(share -> share.sequence().inStep = true);
        return true;
    }

    private synchronized void leave(Step step) {
        step.shares().forEach(share -> share.sequence().inStep = false);
        notifyAll();
    }

    private synchronized void fail(Step step, Throwable cause) {
        for (Share<Sequence> share : step.shares()) {
            Sequence sequence = share.sequence();
            sequence.discard(pool);
            if (!sequence.closed) {
                sequence.client.failed(cause);
            }
        }
    }

    /** Waits for the step that is running, if any. */
    @Override
    public void close() {
        watchdog.close();
        closing = true;
        wake();
        Uninterruptibles.joinUninterruptibly(thread);
        samplers.close();
        context.close();
    }
}
