package dev.segue.gateway.routing;

import dev.segue.proto.Durations;
import dev.segue.proto.SegueException;
import dev.segue.v1.CallEnd;
import dev.segue.v1.FilterRequest;
import dev.segue.v1.FilterResponse;
import dev.segue.v1.FilterServiceGrpc;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** A call to a user's filter. It is plain gRPC: one answer to each message, and an abort is a cancellation. */
public final class FilterCall extends ReplicaCall<FilterRequest, FilterResponse> {
    /** gRPC's usual limit, and four times a request's text by default. */
    private static final int MAX_ANSWER_BYTES = 4 << 20;

    /** A filter that has given its last answer is not waited for, but has this long to end its stream. */
    private static final Executor AFTER_GRACE = CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS);

    private long waitedNanos;

    FilterCall(Replica replica) {
        super(
                replica,
                replica.channel.newCall(
                        FilterServiceGrpc.getFilterMethod(),
                        CallOptions.DEFAULT.withMaxInboundMessageSize(MAX_ANSWER_BYTES)));
        wire.start(new Listener(), new Metadata());
    }

    /** Throws as {@link #next} does. */
    public FilterResponse ask(FilterRequest message) {
        long askedNanos = replica.clock.nanos();
        wire.request(1);
        send(message);
        try {
            return next().orElseThrow();
        } finally {
            waitedNanos += replica.clock.nanos() - askedNanos;
        }
    }

    /** Says that nothing more will be asked. */
    public synchronized void finish() {
        if (!isOver()) {
            wire.halfClose();
            // So that the stream can end even if the filter has sent an answer too many.
            wire.request(1);
            endWith(account(false));
            AFTER_GRACE.execute(() -> wire.cancel("the filter did not end its stream", null));
        }
    }

    @Override
    public void close() {
        abort();
        replica.forget(this);
    }

    @Override
    synchronized void signalAbort() {
        if (!isOver()) {
            endWith(account(true));
            wire.cancel("the request has stopped", null);
        }
    }

    @Override
    boolean isComputing() {
        return false;
    }

    private CallEnd account(boolean aborted) {
        return CallEnd.newBuilder()
                .setAborted(aborted)
                .setComputeTime(Durations.ofNanos(waitedNanos))
                .build();
    }

    /** A crash's description may quote what the filter was there to remove, so the caller gets only deliberate ones. */
    private static RuntimeException failureOf(Status status) {
        String said = Objects.requireNonNullElse(status.getDescription(), "A filter refused the request.");
        return switch (status.getCode()) {
            case OK -> SegueException.internal("The filter ended its call without an answer to each message.", null);
            case INVALID_ARGUMENT -> SegueException.invalid("", said);
            case PERMISSION_DENIED -> SegueException.forbidden("", said);
            case UNAVAILABLE, CANCELLED -> new ReplicaLost("its call ended as " + status.getCode());
            case RESOURCE_EXHAUSTED ->
                said.matches("(?s).*(exceeds maximum size|larger than max).*")
                        ? SegueException.internal("A message to or from the filter was too large.", null)
                        : SegueException.full("max_num_seqs", "The filter is full. Try again shortly.");
            default -> SegueException.internal("The filter failed with " + status.getCode() + ". See its log.", null);
        };
    }

    private final class Listener extends ClientCall.Listener<FilterResponse> {
        @Override
        public void onMessage(FilterResponse answer) {
            deliver(answer);
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            fail(failureOf(status));
        }
    }
}
