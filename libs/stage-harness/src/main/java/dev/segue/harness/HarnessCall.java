package dev.segue.harness;

import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.CallAbort;
import dev.segue.v1.CallControl;
import dev.segue.v1.CallEnd;
import dev.segue.v1.CallOpen;
import dev.segue.v1.Credit;
import dev.segue.v1.EndOfInput;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The gateway's side of one stage call. A refusal or failure is thrown as a {@link SegueException} by the reads. */
public final class HarnessCall<I, O> implements AutoCloseable {
    private final StageMethod<I, O> method;
    private final BlockingClientCall<I, O> call;
    private final Queue<O> readEarly = new ArrayDeque<>();
    private @Nullable CallEnd end;

    HarnessCall(Channel channel, StageMethod<I, O> method, CallOpen open) {
        this.method = method;
        this.call = ClientCalls.blockingBidiStreamingCall(channel, method.descriptor(), CallOptions.DEFAULT);
        control(CallControl.newBuilder().setOpen(open));
    }

    public HarnessCall<I, O> send(I message) {
        try {
            // A write learns that the call has ended only once all that came before the end has been read.
            while (!tryWrite(message)) {
                tryRead().ifPresent(readEarly::add);
            }
        } catch (StatusException e) {
            // The stage has closed the call already; the next read says why.
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
        return this;
    }

    public HarnessCall<I, O> endInput() {
        return control(CallControl.newBuilder().setEndOfInput(EndOfInput.getDefaultInstance()));
    }

    public HarnessCall<I, O> credit(Credit credit) {
        return control(CallControl.newBuilder().setCredit(credit));
    }

    /** Waits for the stage's next message; empty once the call has ended. */
    public Optional<O> next() {
        try {
            while (end == null) {
                O message = readEarly.isEmpty() ? call.read() : readEarly.remove();
                if (message == null) {
                    throw new IllegalStateException("The stage closed the call without a CallEnd.");
                }
                end = method.endOf().apply(message).orElse(null);
                if (end == null) {
                    return Optional.of(message);
                }
            }
            return Optional.empty();
        } catch (StatusException e) {
            throw SegueException.from(e);
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    /** Reads to the end of the call. */
    public List<O> rest() {
        List<O> messages = new ArrayList<>();
        for (Optional<O> message = next(); message.isPresent(); message = next()) {
            messages.add(message.get());
        }
        return messages;
    }

    /** Reads to the end of the call, dropping what comes before it. */
    public CallEnd awaitEnd() {
        while (end == null) {
            next();
        }
        return end;
    }

    /** Aborts, and waits for the acknowledgement. */
    public CallEnd abort() {
        return sendAbort().awaitEnd();
    }

    public HarnessCall<I, O> sendAbort() {
        return control(CallControl.newBuilder().setAbort(CallAbort.getDefaultInstance()));
    }

    /** Cancels the call if it is still open. */
    @Override
    public void close() {
        call.cancel("closed by the test", null);
    }

    private Optional<O> tryRead() throws InterruptedException, StatusException {
        try {
            return Optional.ofNullable(call.read(1, TimeUnit.MILLISECONDS));
        } catch (TimeoutException _) {
            return Optional.empty();
        }
    }

    private boolean tryWrite(I message) throws InterruptedException, StatusException {
        try {
            call.write(message, 20, TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException _) {
            return false;
        }
    }

    private HarnessCall<I, O> control(CallControl.Builder control) {
        return send(method.wrapControl().apply(control.build()));
    }

    private static IllegalStateException interrupted(InterruptedException e) {
        Thread.currentThread().interrupt();
        return new IllegalStateException("Interrupted during a stage call.", e);
    }
}
