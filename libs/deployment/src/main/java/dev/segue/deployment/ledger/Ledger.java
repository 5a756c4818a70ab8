package dev.segue.deployment.ledger;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.ledger.LedgerSnapshot.Entry;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * Leases memory from pools of fixed capacity. No pool is ever charged beyond its capacity, and a charge ends only
 * through the {@link Lease} that made it. Thread-safe.
 */
public final class Ledger {
    /** The pool that every replica draws on. */
    public static final String HOST_RAM = "host_ram";

    private final Map<String, Long> capacities;
    private final Map<String, Lease> leases = new LinkedHashMap<>();

    public Ledger(Map<String, Long> capacities) {
        this.capacities = Collections.unmodifiableMap(new TreeMap<>(capacities));
    }

    /**
     * Grants every claim or none. An exact fit is granted.
     *
     * @return a lease for each claim, in order
     * @throws DeploymentException if a pool is unknown or too small
     * @throws IllegalArgumentException if an owner would hold two leases, or a demand is negative
     */
    public synchronized List<Lease> reserve(List<Entry> claims) {
        Map<String, Long> wanted = new TreeMap<>();
        Map<String, Lease> granted = new LinkedHashMap<>();
        for (Entry claim : claims) {
            if (leases.containsKey(claim.owner()) || granted.put(claim.owner(), new Lease(claim)) != null) {
                throw new IllegalArgumentException(claim.owner() + " holds a lease already");
            }
            claim.demands().forEach((pool, bytes) -> {
                if (bytes < 0) {
                    throw new IllegalArgumentException(claim.owner() + " demands " + bytes + " of " + pool);
                }
                wanted.merge(pool, bytes, Math::addExact);
            });
        }
        Map<String, Long> reserved = reserved();
        wanted.forEach((pool, bytes) -> checkRoom(pool, bytes, reserved.getOrDefault(pool, 0L), claims));
        leases.putAll(granted);
        return List.copyOf(granted.values());
    }

    public synchronized LedgerSnapshot snapshot() {
        return new LedgerSnapshot(capacities, Collections.unmodifiableMap(reserved()), entries(false), entries(true));
    }

    private void checkRoom(String pool, long wanted, long reserved, List<Entry> claims) {
        Long capacity = capacities.get(pool);
        if (capacity != null && wanted <= capacity - reserved) {
            return;
        }
        String parts = claims.stream()
                .filter(claim -> claim.demands().containsKey(pool))
                .map(claim -> claim.owner() + " " + claim.demands().get(pool))
                .collect(Collectors.joining(", "));
        if (capacity == null) {
            throw new DeploymentException("The pool " + pool + " has demands (" + parts
                    + ") but no capacity. State one under resource_budget.capacities.");
        }
        throw new DeploymentException("Demands of " + ByteSizes.exact(wanted) + " on the pool " + pool
                + " exceed its capacity of " + ByteSizes.exact(capacity)
                + (reserved > 0 ? ", of which " + ByteSizes.exact(reserved) + " are reserved" : "") + ": " + parts
                + ". Raise the capacity, or lower the demands or the replicas.");
    }

    private Map<String, Long> reserved() {
        Map<String, Long> reserved = new TreeMap<>();
        capacities.keySet().forEach(pool -> reserved.put(pool, 0L));
        leases.values()
                .forEach(lease ->
                        lease.entry.demands().forEach((pool, bytes) -> reserved.merge(pool, bytes, Long::sum)));
        return reserved;
    }

    private List<Entry> entries(boolean quarantined) {
        return leases.values().stream()
                .filter(lease -> lease.quarantined == quarantined)
                .map(lease -> lease.entry)
                .toList();
    }

    /** One owner's charge. Holding this object is the only way to end it. */
    public final class Lease {
        private final Entry entry;
        private volatile BooleanSupplier gone = () -> true;
        private boolean quarantined;

        private Lease(Entry claim) {
            this.entry = new Entry(claim.owner(), Collections.unmodifiableMap(new TreeMap<>(claim.demands())));
        }

        /** Ties the lease to a process, which from now on must be seen gone before the memory is free. */
        public void occupy(BooleanSupplier processIsGone) {
            gone = processIsGone;
        }

        /**
         * Frees the memory if its process is gone. Otherwise the lease stays charged, as quarantined, and the holder
         * asks again later. Releasing twice is harmless, even if the owner has since taken a new lease.
         *
         * @return whether the memory is free
         */
        public boolean release() {
            boolean free = gone.getAsBoolean();
            synchronized (Ledger.this) {
                quarantined = true;
                if (free) {
                    leases.remove(entry.owner(), this);
                }
            }
            return free;
        }
    }
}
