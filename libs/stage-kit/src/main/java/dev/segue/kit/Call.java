package dev.segue.kit;

import dev.segue.proto.Durations;
import dev.segue.proto.SegueException;
import dev.segue.v1.CallOpen;
import dev.segue.v1.Credit;
import io.grpc.stub.CallStreamObserver;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * One call, as its handler sees it. Blocking methods are for the handler's thread and throw {@link CallStopped} once
 * the call is stopped; the others may be used from any thread and never wait.
 */
public final class Call<I, O> {
    /** Ends a subscription. */
    public interface Subscription extends AutoCloseable {
        @Override
        void close();
    }

    private final CallOpen open;
    private final CallStreamObserver<O> output;
    private final Busyness busyness;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final AtomicLong queueNanos = new AtomicLong();
    private final AtomicLong computeNanos = new AtomicLong();

    /** Bounded by the stage's bytes in flight, to which every message is charged before it gets here. */
    private final Queue<I> inbox = new ArrayDeque<>();

    private boolean inputEnded;
    private volatile boolean stopped;
    private volatile long creditLimit = Long.MAX_VALUE;
    private volatile OptionalLong deadlineNanos = OptionalLong.empty();

    Call(CallOpen open, CallStreamObserver<O> output, Busyness busyness) {
        this.open = open;
        this.output = output;
        this.busyness = busyness;
        credit(open.getCredit());
    }

    /** The gateway's id for the call. It is never the caller's text. */
    public String id() {
        return open.getCallId();
    }

    /** The name of the caller's key. What is kept from this call may serve only calls with the same. */
    public String cacheScope() {
        return open.getCacheScope();
    }

    /** Whether the call goes on from a replica that was lost. */
    public boolean moved() {
        return open.getMoved();
    }

    /** Waits for the next message, which the contract says must come. */
    public I receive() {
        return next().orElseThrow(() -> SegueException.invalid("", "The call's input ended too early."));
    }

    /** Waits for the next message; empty once the input has ended. */
    public synchronized Optional<I> next() {
        await(() -> !inbox.isEmpty() || inputEnded);
        return Optional.ofNullable(inbox.poll());
    }

    /** Sends a message, first waiting for the transport to have room. */
    public void send(O message) {
        await(output::isReady);
        output.onNext(message);
    }

    /** Whether a call whose output has reached {@code produced} tokens or frames may start on more. */
    public boolean hasCredit(long produced) {
        return produced < creditLimit;
    }

    /** Waits until {@link #hasCredit} holds. */
    public void awaitCredit(long produced) {
        await(() -> hasCredit(produced));
    }

    /** When the call's next output is needed, on {@link System#nanoTime()}: now, unless its credit says otherwise. */
    public long dueNanos() {
        return deadlineNanos.orElseGet(System::nanoTime);
    }

    public boolean isStopped() {
        return stopped;
    }

    public void throwIfStopped() {
        if (stopped) {
            throw new CallStopped();
        }
    }

    /** Runs {@code action}, which must be brief, when the call stops, or now if it has. It may run more than once. */
    public Subscription onStop(Runnable action) {
        return onChange(() -> {
            if (stopped) {
                action.run();
            }
        });
    }

    /** Runs {@code action}, which must be brief, now and whenever the credit changes or the call stops. */
    public Subscription onChange(Runnable action) {
        listeners.add(action);
        action.run();
        return () -> listeners.remove(action);
    }

    /** Records time spent behind other calls. {@link ComputeQueue} does so by itself. */
    public void addQueueNanos(long nanos) {
        queueNanos.addAndGet(nanos);
    }

    /** Records time spent computing for this call. {@link ComputeQueue} does so by itself. */
    public void addComputeNanos(long nanos) {
        computeNanos.addAndGet(nanos);
    }

    /** For a compute thread, which has just given this long to the call alone. */
    void ranJob(long nanos) {
        addComputeNanos(nanos);
        busyness.computed(Thread.currentThread(), nanos);
    }

    long queueNanos() {
        return queueNanos.get();
    }

    long computeNanos() {
        return computeNanos.get();
    }

    OptionalLong deadlineNanos() {
        return deadlineNanos;
    }

    synchronized void deliver(I message) {
        if (!stopped && !inputEnded) {
            inbox.add(message);
            notifyAll();
        }
    }

    synchronized void endInput() {
        inputEnded = true;
        notifyAll();
    }

    void credit(Credit credit) {
        // The limit is unsigned on the wire, so a negative one is merely very large.
        creditLimit = credit.hasLimit() && credit.getLimit() >= 0 ? credit.getLimit() : Long.MAX_VALUE;
        deadlineNanos = credit.hasDueIn()
                ? OptionalLong.of(System.nanoTime() + Durations.toNanos(credit.getDueIn()))
                : OptionalLong.empty();
        changed();
    }

    void stop() {
        stopped = true;
        changed();
    }

    /** Makes {@link #await} look at its condition again. */
    synchronized void wake() {
        notifyAll();
    }

    synchronized void await(BooleanSupplier condition) {
        try {
            while (!stopped && !condition.getAsBoolean()) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CallStopped();
        }
        throwIfStopped();
    }

    private void changed() {
        wake();
        listeners.forEach(Runnable::run);
    }
}
