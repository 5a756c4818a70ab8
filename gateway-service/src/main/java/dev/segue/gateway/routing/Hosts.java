package dev.segue.gateway.routing;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;

/**
 * Tells each replica how many others on its host are computing. That changes several times in every reply, so a change
 * concerns only its own host: under Helm, a single pod.
 */
final class Hosts {
    private final Map<String, List<Replica>> replicasByHost = new ConcurrentHashMap<>();
    private final ToIntFunction<String> starting;

    /**
     * @param starting how many processes are loading on a host. They count as computing: one starts just when a reply has
     *     moved, and a thinker that spins beside it loses most of its speed
     */
    Hosts(ToIntFunction<String> starting) {
        this.starting = starting;
    }

    void add(Replica replica) {
        replicasByHost.compute(replica.host(), (_, present) -> {
            List<Replica> replicas = present == null ? new CopyOnWriteArrayList<>() : present;
            replicas.add(replica);
            return replicas;
        });
    }

    void remove(Replica replica) {
        replicasByHost.computeIfPresent(replica.host(), (_, replicas) -> {
            replicas.remove(replica);
            return replicas.isEmpty() ? null : replicas;
        });
    }

    /** Only changes are sent. */
    void shareCores(String host) {
        List<Replica> replicas = replicasByHost.get(host);
        if (replicas == null) {
            return;
        }
        synchronized (replicas) {
            List<Replica> computing =
                    replicas.stream().filter(Replica::isComputing).toList();
            int busy = starting.applyAsInt(host) + computing.size();
            replicas.forEach(replica -> replica.tellNeighbours(busy - (computing.contains(replica) ? 1 : 0)));
        }
    }
}
