package dev.segue.gateway.routing;

import dev.segue.gateway.time.NanoClock;
import dev.segue.proto.StageMethod;
import dev.segue.v1.CallOpen;
import dev.segue.v1.DescribeRequest;
import dev.segue.v1.DescribeResponse;
import dev.segue.v1.StageServiceGrpc;
import dev.segue.v1.WatchRequest;
import dev.segue.v1.WatchResponse;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The connection to one stage process: its heartbeats, its last report and the calls that are open on it. */
final class Replica implements AutoCloseable {
    enum State {
        STARTING,
        READY,
        DRAINING,
        LOST;

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Told of changes with none of the replica's locks held. */
    interface Observer {
        void stateChanged(Replica replica);

        void workChanged();
    }

    private static final long RECONNECT_NANOS = Duration.ofMillis(250).toNanos();

    /** A status report must answer even while a replica is frozen. */
    private static final long DESCRIBE_MILLIS = 500;

    private final String address;
    private final ManagedChannel channel;
    private final NanoClock clock;
    private final Observer observer;
    private final Set<StageCall<?, ?>> calls = ConcurrentHashMap.newKeySet();
    private volatile State state = State.STARTING;
    private volatile String reason = "";
    private volatile DescribeResponse report = DescribeResponse.getDefaultInstance();
    private volatile int foreignCalls;
    private volatile long lastHeardNanos;
    private @Nullable ClientCall<WatchRequest, WatchResponse> watch;
    private long nextConnectNanos;
    private int toldNeighbours;

    Replica(String address, ManagedChannel channel, NanoClock clock, Observer observer) {
        this.address = address;
        this.channel = channel;
        this.clock = clock;
        this.observer = observer;
        lastHeardNanos = nextConnectNanos = clock.nanos();
    }

    String address() {
        return address;
    }

    String host() {
        return address.substring(0, address.lastIndexOf(':'));
    }

    State state() {
        return state;
    }

    /** Why the replica is not ready; may be empty. */
    String reason() {
        return reason;
    }

    DescribeResponse report() {
        return report;
    }

    /** Other gateways' calls, as of the last heartbeat. */
    int foreignCalls() {
        return foreignCalls;
    }

    long silenceNanos() {
        return clock.nanos() - lastHeardNanos;
    }

    boolean hasCalls() {
        return !calls.isEmpty();
    }

    boolean isComputing() {
        return calls.stream().anyMatch(StageCall::isComputing);
    }

    <I, O> StageCall<I, O> open(StageMethod<I, O> method, CallOpen open) {
        StageCall<I, O> call = new StageCall<>(this, method, channel.newCall(method.descriptor(), CallOptions.DEFAULT));
        call.start(open);
        calls.add(call);
        if (state == State.LOST) {
            call.lose(reason);
        }
        return call;
    }

    void forget(StageCall<?, ?> call) {
        calls.remove(call);
        workChanged();
    }

    void workChanged() {
        observer.workChanged();
    }

    /** A fresh report if the replica gives one in time, else its last. */
    DescribeResponse describe() {
        if (state == State.READY || state == State.DRAINING) {
            try {
                report = StageServiceGrpc.newBlockingStub(channel)
                        .withDeadlineAfter(DESCRIBE_MILLIS, TimeUnit.MILLISECONDS)
                        .describe(DescribeRequest.getDefaultInstance());
            } catch (StatusRuntimeException e) {
                // The heartbeats decide whether it is lost.
            }
        }
        return report;
    }

    /** Opens the heartbeat stream if there is none and it is time to try again. */
    synchronized void connect() {
        if (watch != null || channel.isShutdown() || clock.nanos() - nextConnectNanos < 0) {
            return;
        }
        channel.resetConnectBackoff();
        ClientCall<WatchRequest, WatchResponse> call =
                channel.newCall(StageServiceGrpc.getWatchMethod(), CallOptions.DEFAULT);
        watch = call;
        toldNeighbours = 0;
        Context.ROOT.run(() -> call.start(new Heartbeats(call), new Metadata()));
        call.request(Integer.MAX_VALUE);
    }

    synchronized void tellNeighbours(int busy) {
        if (watch != null && busy != toldNeighbours) {
            toldNeighbours = busy;
            watch.sendMessage(WatchRequest.newBuilder().setBusyNeighbours(busy).build());
        }
    }

    /** Forgives the silence so far, because the gateway itself was not listening. */
    void excuseSilence() {
        lastHeardNanos = clock.nanos();
    }

    /** Gives the replica up, and its calls with it. It comes back by itself if it answers a new heartbeat stream. */
    void lose(String why) {
        dropWatch(why);
        // The old connection may be one that swallows everything, so the next try gets a new one.
        channel.enterIdle();
        calls.forEach(call -> call.lose(why));
    }

    @Override
    public void close() {
        lose("it was taken out of the mesh");
        channel.shutdownNow();
    }

    private void dropWatch(String why) {
        synchronized (this) {
            ClientCall<WatchRequest, WatchResponse> dropped = watch;
            watch = null;
            nextConnectNanos = clock.nanos() + RECONNECT_NANOS;
            reason = why;
            state = state == State.STARTING ? State.STARTING : State.LOST;
            if (dropped != null) {
                dropped.cancel(why, null);
            }
        }
        observer.stateChanged(this);
    }

    private final class Heartbeats extends ClientCall.Listener<WatchResponse> {
        private final ClientCall<WatchRequest, WatchResponse> call;

        Heartbeats(ClientCall<WatchRequest, WatchResponse> call) {
            this.call = call;
        }

        @Override
        public void onMessage(WatchResponse beat) {
            synchronized (Replica.this) {
                if (!call.equals(watch)) {
                    return;
                }
                lastHeardNanos = clock.nanos();
                foreignCalls = Math.max(0, beat.getCalls() - calls.size());
                if (!beat.hasReport()) {
                    return;
                }
                report = beat.getReport();
                reason = "";
                state = report.getStatus().getState().equals(State.READY.label()) ? State.READY : State.DRAINING;
            }
            observer.stateChanged(Replica.this);
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            synchronized (Replica.this) {
                if (!call.equals(watch)) {
                    return;
                }
            }
            if (status.isOk()) {
                // It has drained. Its last calls may still be ending, so they are left to do so.
                dropWatch("it has shut down");
            } else {
                lose("its connection failed (" + status.getDescription() + ")");
            }
        }
    }
}
