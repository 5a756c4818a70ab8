package dev.segue.gateway.routing;

import dev.segue.v1.Abilities;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a request asks of the replica that it is given.
 *
 * @param key the name of the caller's key
 * @param affinity equal between a key's requests that would find each other's work in a replica's cache
 * @param mayQueue whether a place in the queue will do, or only a free slot
 * @param avoid the addresses of replicas that have just refused this request
 * @param suits which replicas can serve it at all
 */
public record ReplicaWish(
        String key, OptionalInt affinity, boolean mayQueue, Set<String> avoid, Predicate<Abilities> suits) {
    public ReplicaWish only(Predicate<Abilities> also) {
        return new ReplicaWish(key, affinity, mayQueue, avoid, suits.and(also));
    }

    public ReplicaWish avoiding(Set<String> addresses) {
        return new ReplicaWish(key, affinity, mayQueue, Set.copyOf(addresses), suits);
    }
}
