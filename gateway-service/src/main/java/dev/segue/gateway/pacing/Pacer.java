package dev.segue.gateway.pacing;

import dev.segue.gateway.time.NanoClock;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Paces replies by their listeners' playheads, on each replica by itself. */
public final class Pacer {
    /** Ends the pacing of one call. */
    public interface Seat extends AutoCloseable {
        @Override
        void close();
    }

    /**
     * How many replies a replica serves.
     *
     * @param slots at once
     * @param unpaced at little cost to each other
     */
    public record Room(int slots, int unpaced) {}

    private final NanoClock clock;
    private final Map<String, Crowd> byReplica = new ConcurrentHashMap<>();

    public Pacer(NanoClock clock) {
        this.clock = clock;
    }

    /**
     * Tells {@code receiver} its allowance now and on every change. It must not wait.
     *
     * @param replica its address
     *
     */
    public Seat follow(Playhead playhead, Maker maker, String replica, Room room, Consumer<Allowance> receiver) {
        AtomicReference<Crowd.Member> joined = new AtomicReference<>();
        byReplica.compute(replica, (_, present) -> {
            Crowd crowd = present == null ? new Crowd(clock, room) : present;
            joined.set(crowd.add(playhead, maker, receiver));
            return crowd;
        });
        Crowd.Member member = Objects.requireNonNull(joined.get());
        playhead.calls().add(member);
        member.moved();
        return () -> {
            playhead.calls().remove(member);
            byReplica.computeIfPresent(replica, (_, crowd) -> crowd.remove(member) ? crowd : null);
        };
    }

    /** Leads shrink with time alone, so this is called many times a second. */
    public void repace() {
        byReplica.values().forEach(Crowd::repace);
    }
}
