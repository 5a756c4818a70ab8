package dev.segue.gateway.routing;

import dev.segue.v1.CallEnd;
import io.grpc.ClientCall;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One call to one replica, as blocking code sees it. One thread reads and closes it; any may send or abort.
 *
 * <p>What the replica sends is always taken off the wire at once, so that the answer to an abort never waits behind
 * unread output.
 */
public abstract sealed class ReplicaCall<I, O> implements AutoCloseable permits StageCall, FilterCall, ListenCall {
    final Replica replica;
    final ClientCall<I, O> wire;
    private final Queue<O> inbox = new ArrayDeque<>();
    private @Nullable CallEnd end;
    private @Nullable RuntimeException failure;
    private boolean aborted;
    private boolean answered;

    ReplicaCall(Replica replica, ClientCall<I, O> wire) {
        this.replica = replica;
        this.wire = wire;
    }

    /** Does nothing once the call is over; the reader learns why. */
    public final synchronized void send(I message) {
        if (!aborted && !isOver()) {
            wire.sendMessage(message);
        }
    }

    /**
     * Waits for the replica's next message; empty once the call has ended well.
     *
     * @throws Stopped if the call was aborted
     * @throws ReplicaLost if the replica was lost
     * @throws SegueException if it refused or failed
     */
    public final synchronized Optional<O> next() {
        try {
            while (!aborted && inbox.isEmpty() && !isOver()) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Stopped();
        }
        if (aborted) {
            throw new Stopped();
        }
        if (inbox.isEmpty() && failure != null) {
            throw failure;
        }
        answered |= !inbox.isEmpty();
        return Optional.ofNullable(inbox.poll());
    }

    /** Whether the reader has had any of the replica's output. */
    public final synchronized boolean hasAnswered() {
        return answered;
    }

    /** Asks the replica to stop, and wakes the reader. */
    public final synchronized void abort() {
        signalAbort();
        aborted = true;
        inbox.clear();
        notifyAll();
    }

    /** The account of the call, once it has ended. */
    public final synchronized Optional<CallEnd> end() {
        return Optional.ofNullable(end);
    }

    /** Aborts the call if it is still running. */
    @Override
    public abstract void close();

    abstract void signalAbort();

    /** Whether it keeps a core of the replica's host busy. */
    abstract boolean isComputing();

    final synchronized void lose(String reason) {
        if (!isOver()) {
            fail(new ReplicaLost(reason));
            wire.cancel(reason, null);
        }
    }

    final synchronized void deliver(O message) {
        if (!aborted && !isOver()) {
            inbox.add(message);
            notifyAll();
        }
    }

    final synchronized void endWith(CallEnd account) {
        if (!isOver()) {
            end = account;
            notifyAll();
        }
    }

    final synchronized void fail(RuntimeException why) {
        if (!isOver()) {
            failure = why;
            notifyAll();
        }
    }

    final synchronized boolean isOver() {
        return end != null || failure != null;
    }
}
