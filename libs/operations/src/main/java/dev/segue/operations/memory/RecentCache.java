package dev.segue.operations.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntBiFunction;

/**
 * A cache for what a conversation's next turn will ask for again. It never holds more than its bound, and what was
 * used longest ago leaves first. Safe for any thread, and reads take no lock.
 *
 * <p>Left to itself, a full Caffeine cache turns a new entry away in favour of one that has been read more often, such
 * as a picture in a conversation that is over. So room is made before each entry is stored.
 */
public final class RecentCache<K, V> {
    /** An expiry is what makes Caffeine keep its entries in the order of their use. */
    private static final Duration NEVER = Duration.ofDays(100 * 365);

    /** Caffeine does not note a use within a second of the last, so its clock moves by this much whenever it is read. */
    private static final long TICK_NANOS = Duration.ofSeconds(2).toNanos();

    private final ToIntBiFunction<K, V> bytesOf;
    private final Cache<K, V> entries;
    private final Policy.Eviction<K, V> bound;
    private final Policy.FixedExpiration<K, V> ages;

    public RecentCache(long maxBytes, ToIntBiFunction<K, V> bytesOf) {
        this.bytesOf = bytesOf;
        AtomicLong clock = new AtomicLong();
        entries = Caffeine.newBuilder()
                .maximumWeight(maxBytes)
                .<K, V>weigher(bytesOf::applyAsInt)
                .expireAfterAccess(NEVER)
                .ticker(() -> clock.addAndGet(TICK_NANOS))
                .executor(Runnable::run)
                .build();
        bound = entries.policy().eviction().orElseThrow();
        ages = entries.policy().expireAfterAccess().orElseThrow();
    }

    /** For entries that are all small. */
    public static <K, V> RecentCache<K, V> ofCount(int maxEntries) {
        return new RecentCache<>(maxEntries, (_, _) -> 1);
    }

    public Optional<V> get(K key) {
        return Optional.ofNullable(entries.getIfPresent(key));
    }

    /** An entry that is larger than the whole cache is not kept. */
    public synchronized void put(K key, V value) {
        entries.invalidate(key);
        long roomForOthers = bound.getMaximum() - bytesOf.applyAsInt(key, value);
        if (roomForOthers >= 0) {
            while (bytes() > roomForOthers) {
                entries.invalidateAll(ages.oldest(1).keySet());
            }
            entries.put(key, value);
        }
    }

    private long bytes() {
        entries.cleanUp();
        return bound.weightedSize().orElseThrow();
    }
}
