package dev.segue.gateway.routing;

import dev.segue.gateway.time.NanoClock;
import dev.segue.v1.DescribeRequest;
import dev.segue.v1.StageServiceGrpc;
import dev.segue.v1.WatchRequest;
import dev.segue.v1.WatchResponse;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A replica of one of Segue's own stages. It sends heartbeats on one long stream, and reports on itself. */
final class StageReplica extends Replica {
    /** A status report must answer even while a replica is frozen. */
    private static final long DESCRIBE_MILLIS = 500;

    private static final long BEAT_NANOS = Duration.ofMillis(250).toNanos();

    private volatile int foreignCalls;
    private @Nullable ClientCall<WatchRequest, WatchResponse> watch;
    private volatile WatchRequest told = WatchRequest.getDefaultInstance();

    StageReplica(String address, ManagedChannel channel, NanoClock clock, Observer observer) {
        super(address, channel, clock, observer);
    }

    @Override
    void refresh() {
        if (state() == State.READY || state() == State.DRAINING) {
            try {
                report = StageServiceGrpc.newBlockingStub(channel)
                        .withDeadlineAfter(DESCRIBE_MILLIS, TimeUnit.MILLISECONDS)
                        .describe(DescribeRequest.getDefaultInstance());
            } catch (StatusRuntimeException e) {
                // The heartbeats decide whether it is lost.
            }
        }
    }

    @Override
    int foreignCalls() {
        return foreignCalls;
    }

    @Override
    synchronized void tellNeighbours(int busy) {
        if (busy != told.getBusyNeighbours() && isWatched()) {
            tell(told.toBuilder().setBusyNeighbours(busy).build());
        }
    }

    @Override
    synchronized void skipBeats(int count) {
        if (count != told.getSkippedBeats() && isWatched()) {
            if (count < told.getSkippedBeats()) {
                // It was entitled to its silence so far.
                heard();
            }
            tell(told.toBuilder().setSkippedBeats(count).build());
        }
    }

    @Override
    long silenceNanos() {
        return super.silenceNanos() - told.getSkippedBeats() * BEAT_NANOS;
    }

    @Override
    ClientCall<?, ?> startProbe() {
        ClientCall<WatchRequest, WatchResponse> call =
                channel.newCall(StageServiceGrpc.getWatchMethod(), CallOptions.DEFAULT);
        watch = call;
        told = WatchRequest.getDefaultInstance();
        call.start(new Heartbeats(call), new Metadata());
        call.request(Integer.MAX_VALUE);
        return call;
    }

    private boolean isWatched() {
        return watch != null && isProbe(watch);
    }

    private void tell(WatchRequest request) {
        told = request;
        Objects.requireNonNull(watch).sendMessage(request);
    }

    private final class Heartbeats extends ClientCall.Listener<WatchResponse> {
        private final ClientCall<WatchRequest, WatchResponse> call;

        Heartbeats(ClientCall<WatchRequest, WatchResponse> call) {
            this.call = call;
        }

        @Override
        public void onMessage(WatchResponse beat) {
            synchronized (StageReplica.this) {
                if (!isProbe(call)) {
                    return;
                }
                heard();
                foreignCalls = Math.max(
                        0,
                        beat.getCalls()
                                - (int) calls.stream()
                                        .filter(StageCall.class::isInstance)
                                        .count());
                if (!beat.hasReport()) {
                    return;
                }
                report = beat.getReport();
                enter(report.getStatus().getState().equals(State.READY.label()) ? State.READY : State.DRAINING, "");
            }
            announce();
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            if (!isProbe(call)) {
                return;
            }
            if (status.isOk()) {
                // It has drained, and its last calls may still be ending.
                turnAway("it has shut down");
            } else {
                lose("its connection failed (" + status.getDescription() + ")");
            }
        }
    }
}
