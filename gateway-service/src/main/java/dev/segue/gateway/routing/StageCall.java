package dev.segue.gateway.routing;

import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.CallAbort;
import dev.segue.v1.CallControl;
import dev.segue.v1.CallEnd;
import dev.segue.v1.CallOpen;
import dev.segue.v1.Credit;
import dev.segue.v1.EndOfInput;
import dev.segue.v1.FailureCode;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call to one replica, as blocking code sees it. One thread reads and closes it; any may send or abort.
 *
 * <p>What the stage sends is always taken off the wire at once, so that the answer to an abort never waits behind
 * unread output. Credit, not flow control, bounds that output.
 */
public final class StageCall<I, O> implements AutoCloseable {
    /** Stages let go within a tenth of a second. One that still sends heartbeats after this long has hung. */
    private static final Duration LET_GO_TIMEOUT = Duration.ofSeconds(15);

    private final Replica replica;
    private final StageMethod<I, O> method;
    private final ClientCall<I, O> wire;
    private final Queue<O> inbox = new ArrayDeque<>();
    private @Nullable CallEnd end;
    private @Nullable RuntimeException failure;
    private boolean aborted;
    private boolean answered;
    private volatile boolean hasWork;
    private volatile boolean hasCredit = true;

    StageCall(Replica replica, StageMethod<I, O> method, ClientCall<I, O> wire) {
        this.replica = replica;
        this.method = method;
        this.wire = wire;
    }

    synchronized void start(CallOpen open) {
        wire.start(new Listener(), new Metadata());
        wire.request(Integer.MAX_VALUE);
        control(CallControl.newBuilder().setOpen(open));
    }

    /** Does nothing once the call is over; the reader learns why. */
    public synchronized void send(I message) {
        if (!aborted && !isOver()) {
            wire.sendMessage(message);
        }
    }

    public void endInput() {
        control(CallControl.newBuilder().setEndOfInput(EndOfInput.getDefaultInstance()));
    }

    public void credit(Credit credit) {
        control(CallControl.newBuilder().setCredit(credit));
        boolean granted = !credit.hasLimit() || credit.getLimit() > 0;
        if (hasCredit != granted) {
            hasCredit = granted;
            replica.workChanged();
        }
    }

    /** Says whether the stage has something to compute for this call, so that its neighbours can leave it a core. */
    public void hasWork(boolean value) {
        if (hasWork != value) {
            hasWork = value;
            replica.workChanged();
        }
    }

    /**
     * Waits for the stage's next message; empty once the call has ended well.
     *
     * @throws Stopped if the call was aborted
     * @throws ReplicaLost if the replica was lost
     * @throws SegueException if the stage refused or failed
     */
    public synchronized Optional<O> next() {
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

    /** Whether the reader has had any of the stage's output. */
    public synchronized boolean hasAnswered() {
        return answered;
    }

    /** Asks the stage to stop, and wakes the reader. {@link #close} waits for the answer. */
    public synchronized void abort() {
        control(CallControl.newBuilder().setAbort(CallAbort.getDefaultInstance()));
        aborted = true;
        inbox.clear();
        notifyAll();
    }

    /** Waits for the end of a call whose output is complete. Losing the replica no longer matters. */
    public void finish() {
        awaitOver();
    }

    /** The stage's account of the call, once it has given one. */
    public synchronized Optional<CallEnd> end() {
        return Optional.ofNullable(end);
    }

    /** Aborts the call if it is still running, and returns once the stage has let go or is lost. */
    @Override
    public void close() {
        abort();
        if (!awaitOver()) {
            lose("it did not let go of an aborted call");
        }
        replica.forget(this);
    }

    boolean isComputing() {
        return hasWork && hasCredit;
    }

    synchronized void lose(String reason) {
        if (!isOver()) {
            failure = new ReplicaLost(reason);
            wire.cancel(reason, null);
            notifyAll();
        }
    }

    private synchronized boolean awaitOver() {
        long deadlineNanos = System.nanoTime() + LET_GO_TIMEOUT.toNanos();
        try {
            while (!isOver() && deadlineNanos - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return isOver();
    }

    private boolean isOver() {
        return end != null || failure != null;
    }

    private void control(CallControl.Builder control) {
        send(method.wrapControl().apply(control.build()));
    }

    private final class Listener extends ClientCall.Listener<O> {
        @Override
        public void onMessage(O message) {
            synchronized (StageCall.this) {
                if (isOver()) {
                    return;
                }
                end = method.endOf().apply(message).orElse(null);
                if (end == null && !aborted) {
                    inbox.add(message);
                }
                StageCall.this.notifyAll();
            }
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            synchronized (StageCall.this) {
                if (isOver()) {
                    return;
                }
            }
            SegueException reason = status.isOk()
                    ? SegueException.internal("The stage closed a call without ending it.", null)
                    : SegueException.from(status.asRuntimeException(trailers));
            if (reason.getCause() != null && reason.code() != FailureCode.FAILURE_CODE_INVALID_REQUEST) {
                // The transport failed, not the stage. Say so first, or the request might move to this very replica.
                replica.lose("its connection failed");
                lose("its connection failed");
                return;
            }
            synchronized (StageCall.this) {
                failure = reason;
                StageCall.this.notifyAll();
            }
        }
    }
}
