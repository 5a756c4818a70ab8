package dev.segue.gateway.routing;

import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.CallAbort;
import dev.segue.v1.CallControl;
import dev.segue.v1.CallOpen;
import dev.segue.v1.Credit;
import dev.segue.v1.EndOfInput;
import dev.segue.v1.FailureCode;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A call to one of Segue's own stages. Credit, not flow control, bounds its output, and an abort is answered. */
public final class StageCall<I, O> extends ReplicaCall<I, O> {
    /** Stages let go within a tenth of a second. One that still sends heartbeats after this long has hung. */
    private static final Duration LET_GO_TIMEOUT = Duration.ofSeconds(15);

    private final StageMethod<I, O> method;
    private volatile boolean hasWork;
    private volatile boolean hasCredit = true;

    StageCall(Replica replica, StageMethod<I, O> method, CallOpen open) {
        super(replica, replica.channel.newCall(method.descriptor(), CallOptions.DEFAULT));
        this.method = method;
        wire.start(new Listener(), new Metadata());
        wire.request(Integer.MAX_VALUE);
        control(CallControl.newBuilder().setOpen(open));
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

    /** Waits for the end of a call whose output is complete. Losing the replica no longer matters. */
    public void finish() {
        awaitOver();
    }

    /** Returns once the stage has let go or is lost. */
    @Override
    public void close() {
        abort();
        if (!awaitOver()) {
            lose("it did not let go of an aborted call");
        }
        replica.forget(this);
    }

    @Override
    void signalAbort() {
        control(CallControl.newBuilder().setAbort(CallAbort.getDefaultInstance()));
    }

    @Override
    boolean isComputing() {
        return hasWork && hasCredit;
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

    private void control(CallControl.Builder control) {
        send(method.wrapControl().apply(control.build()));
    }

    private final class Listener extends ClientCall.Listener<O> {
        @Override
        public void onMessage(O message) {
            method.endOf().apply(message).ifPresentOrElse(StageCall.this::endWith, () -> deliver(message));
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            if (isOver()) {
                return;
            }
            SegueException reason = status.isOk()
                    ? SegueException.internal("The stage closed a call without ending it.", null)
                    : SegueException.from(status.asRuntimeException(trailers));
            if (reason.getCause() != null && reason.code() != FailureCode.FAILURE_CODE_INVALID_REQUEST) {
                // The transport failed, not the stage. Say so first, or the request might move to this very replica.
                replica.lose("its connection failed");
                lose("its connection failed");
            } else {
                fail(reason);
            }
        }
    }
}
