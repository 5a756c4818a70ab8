package dev.segue.gateway.routing;

import dev.segue.gateway.time.NanoClock;
import dev.segue.v1.DescribeResponse;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The connection to one process of a stage: whether it lives, its last report and the calls that are open on it. */
abstract sealed class Replica implements AutoCloseable permits StageReplica, FilterReplica {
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

        void workChanged(Replica replica);
    }

    private static final long PROBE_PAUSE_NANOS = Duration.ofMillis(250).toNanos();

    final ManagedChannel channel;
    final NanoClock clock;
    final Set<ReplicaCall<?, ?>> calls = ConcurrentHashMap.newKeySet();
    volatile DescribeResponse report = DescribeResponse.getDefaultInstance();

    private final String address;
    private final Observer observer;
    private volatile State state = State.STARTING;
    private volatile String reason = "";
    private volatile long lastHeardNanos;

    /** The call by which it shows that it lives. */
    private @Nullable ClientCall<?, ?> probe;

    private long nextProbeNanos;

    Replica(String address, ManagedChannel channel, NanoClock clock, Observer observer) {
        this.address = address;
        this.channel = channel;
        this.clock = clock;
        this.observer = observer;
        lastHeardNanos = nextProbeNanos = clock.nanos();
    }

    /** Brings {@link #report} up to date, if that takes no more than half a second. */
    abstract void refresh();

    /** Other gateways' calls, as far as it says. */
    abstract int foreignCalls();

    abstract void tellNeighbours(int busy);

    /** Lets it leave out this many heartbeats after each. Their time does not count as silence. */
    abstract void skipBeats(int count);

    /** Called with the lock held. Its listener must pass over whatever comes once it is no longer {@link #isProbe}. */
    abstract ClientCall<?, ?> startProbe();

    final String address() {
        return address;
    }

    final String host() {
        return address.substring(0, address.lastIndexOf(':'));
    }

    final State state() {
        return state;
    }

    /** Why the replica is not ready; may be empty. */
    final String reason() {
        return reason;
    }

    final DescribeResponse report() {
        return report;
    }

    long silenceNanos() {
        return clock.nanos() - lastHeardNanos;
    }

    final boolean hasCalls() {
        return !calls.isEmpty();
    }

    final boolean isComputing() {
        return calls.stream().anyMatch(ReplicaCall::isComputing);
    }

    final <C extends ReplicaCall<?, ?>> C keep(C call) {
        calls.add(call);
        if (state == State.LOST) {
            call.lose(reason);
        }
        return call;
    }

    void forget(ReplicaCall<?, ?> call) {
        calls.remove(call);
        workChanged();
    }

    final void workChanged() {
        observer.workChanged(this);
    }

    /** Starts a probe if there is none and it is time for one. */
    final synchronized void connect() {
        if (probe == null && !channel.isShutdown() && clock.nanos() - nextProbeNanos >= 0) {
            channel.resetConnectBackoff();
            Context.ROOT.run(() -> probe = startProbe());
        }
    }

    /** Also forgives the silence of a time in which the gateway itself was not listening. */
    final void heard() {
        lastHeardNanos = clock.nanos();
    }

    /** Gives the replica up, and its calls with it. It comes back by itself if it answers a new probe. */
    final void lose(String why) {
        turnAway(why);
        // The old connection may be one that swallows everything, so the next try gets a new one.
        channel.enterIdle();
        calls.forEach(call -> call.lose(why));
    }

    @Override
    public final void close() {
        lose("it was taken out of the mesh");
        channel.shutdownNow();
    }

    /** Counts it as lost to new calls, and leaves those that it has to end by themselves. */
    final void turnAway(String why) {
        synchronized (this) {
            ClientCall<?, ?> dropped = probe;
            endProbe();
            enter(state == State.STARTING ? State.STARTING : State.LOST, why);
            if (dropped != null) {
                dropped.cancel(why, null);
            }
        }
        announce();
    }

    final synchronized boolean isProbe(ClientCall<?, ?> call) {
        return call.equals(probe);
    }

    final synchronized void endProbe() {
        probe = null;
        nextProbeNanos = clock.nanos() + PROBE_PAUSE_NANOS;
    }

    /** To be followed by {@link #announce}, once the lock is let go. */
    final synchronized void enter(State next, String why) {
        state = next;
        reason = why;
    }

    final void announce() {
        observer.stateChanged(this);
    }
}
