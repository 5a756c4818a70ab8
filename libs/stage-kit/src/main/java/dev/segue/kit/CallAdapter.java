package dev.segue.kit;

import com.google.protobuf.MessageLite;
import dev.segue.proto.Durations;
import dev.segue.proto.SegueException;
import dev.segue.v1.CallControl;
import dev.segue.v1.CallEnd;
import dev.segue.v1.CallOpen;
import io.grpc.Context;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns one gRPC stream's callbacks into a {@link Call} that a handler serves with blocking code, and ends the stream
 * exactly once, after the call's place has been given up. gRPC runs the callbacks one at a time.
 */
final class CallAdapter<I, O> implements StreamObserver<I> {
    private static final Logger log = LoggerFactory.getLogger(CallAdapter.class);

    private record Admitted<I, O>(Call<I, O> call, Admission.Place place) {}

    private final Stage<I, O> stage;
    private final Admission admission;
    private final ServerCallStreamObserver<O> output;
    private @Nullable Admitted<I, O> admitted;
    private volatile @Nullable SegueException refusal;

    CallAdapter(Stage<I, O> stage, Admission admission, ServerCallStreamObserver<O> output) {
        this.stage = stage;
        this.admission = admission;
        this.output = output;
        output.setOnCancelHandler(this::stop);
        output.setOnReadyHandler(() -> {
            if (admitted != null) {
                admitted.call().wake();
            }
        });
    }

    @Override
    public void onNext(I message) {
        if (refusal != null) {
            return;
        }
        try {
            Optional<CallControl> control = stage.method().controlOf().apply(message);
            if (admitted == null) {
                open(control.filter(CallControl::hasOpen)
                        .orElseThrow(() -> SegueException.invalid("control", "A call must begin with `open`."))
                        .getOpen());
            } else if (control.isPresent()) {
                steer(admitted.call(), control.get());
            } else {
                admitted.place().charge(((MessageLite) message).getSerializedSize());
                admitted.call().deliver(message);
            }
        } catch (SegueException e) {
            refuse(e);
        }
    }

    @Override
    public void onError(Throwable error) {
        stop();
    }

    @Override
    public void onCompleted() {
        if (admitted != null) {
            admitted.call().endInput();
        } else if (refusal == null) {
            refuse(SegueException.invalid("control", "A call must begin with `open`."));
        }
    }

    private void open(CallOpen open) {
        Call<I, O> call = new Call<>(open, output, admission.busyness());
        Admission.Place place = admission.enter(open.getCacheScope(), open.getMoved(), call::wake);
        admitted = new Admitted<>(call, place);
        Thread.ofVirtual().name("call").start(Context.current().wrap(() -> serve(call, place)));
    }

    private static void steer(Call<?, ?> call, CallControl control) {
        switch (control.getControlCase()) {
            case CREDIT -> call.credit(control.getCredit());
            case END_OF_INPUT -> call.endInput();
            case ABORT -> call.stop();
            case OPEN -> throw SegueException.invalid("control", "A call is opened only once.");
            case CONTROL_NOT_SET -> {
                // A control from a newer gateway, which must cope with its being ignored.
            }
        }
    }

    private void refuse(SegueException reason) {
        refusal = reason;
        if (admitted == null) {
            output.onError(reason.toStatus());
        } else {
            stop();
        }
    }

    private void stop() {
        if (admitted != null) {
            admitted.call().stop();
        }
    }

    private void serve(Call<I, O> call, Admission.Place place) {
        SegueException failure = null;
        try (place) {
            long arrivalNanos = System.nanoTime();
            try {
                call.await(place::hasSlot);
            } finally {
                call.addQueueNanos(System.nanoTime() - arrivalNanos);
            }
            stage.serve(call);
        } catch (CallStopped e) {
            call.stop();
        } catch (SegueException e) {
            failure = e;
        } catch (RuntimeException | Error e) {
            log.error("Call {} failed", call.id(), e);
            failure = SegueException.internal(
                    "The stage failed with " + e.getClass().getSimpleName() + ". See its log.", e);
        }
        admission.account(call);
        end(call, failure != null ? failure : refusal);
    }

    private void end(Call<I, O> call, @Nullable SegueException failure) {
        if (failure != null) {
            output.onError(failure.toStatus());
            return;
        }
        output.onNext(stage.method()
                .wrapEnd()
                .apply(CallEnd.newBuilder()
                        .setAborted(call.isStopped())
                        .setQueueTime(Durations.ofNanos(call.queueNanos()))
                        .setComputeTime(Durations.ofNanos(call.computeNanos()))
                        .build()));
        output.onCompleted();
    }
}
