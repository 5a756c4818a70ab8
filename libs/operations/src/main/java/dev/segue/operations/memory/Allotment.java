package dev.segue.operations.memory;

import dev.segue.proto.SegueException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** A fixed amount of one thing, such as bytes or tokens of context, that requests lease. Safe for any thread. */
public final class Allotment {
    /**
     * Why a lease cannot grow.
     *
     * @param held by that lease
     * @param more what it asked for beside that
     * @param leased by all the leases, that one included
     */
    public record Shortfall(long held, long more, long leased, long capacity) {
        public long wanted() {
            return held + more;
        }

        /** What the other leases leave. */
        public long available() {
            return capacity - leased + held;
        }

        public boolean couldNeverFit() {
            return wanted() > capacity;
        }
    }

    private final long capacity;
    private final Function<Shortfall, SegueException> refusal;
    private final String name;
    private final Map<String, Long> leasedByKey = new HashMap<>();
    private long leased;

    /** @param name as in "its share of the thinker's context" */
    public Allotment(String name, long capacity, Function<Shortfall, SegueException> refusal) {
        this.name = name;
        this.capacity = capacity;
        this.refusal = refusal;
    }

    /** A lease of nothing yet. A key's leases together keep to its {@link FairShare}. */
    public Lease open(String key) {
        return new Lease(key);
    }

    public long capacity() {
        return capacity;
    }

    public synchronized long leased() {
        return leased;
    }

    /** Refuses if a new lease of this much would not fit now. */
    public synchronized void requireRoom(long amount) {
        requireRoom(0, amount);
    }

    private void requireRoom(long held, long more) {
        if (more > capacity - leased) {
            throw refusal.apply(new Shortfall(held, more, leased, capacity));
        }
    }

    /** One holder's share. Once it is closed, it takes nothing more. */
    public final class Lease implements AutoCloseable {
        private final String key;
        private long held;
        private boolean closed;

        private Lease(String key) {
            this.key = key;
        }

        /** Refuses if there is no room. */
        public void grow(long more) {
            synchronized (Allotment.this) {
                requireRoom(held, more);
                if (!isFair(more)) {
                    throw FairShare.refusal(key, name);
                }
                hold(held + more);
            }
        }

        /** As {@link #grow}, but a refusal closes it at once. So of several that grow side by side, one gets through. */
        public void growOrClose(long more) {
            synchronized (Allotment.this) {
                try {
                    grow(more);
                } catch (SegueException e) {
                    close();
                    throw e;
                }
            }
        }

        /** Makes it at least {@code total}, and refuses if there is no room. */
        public void growTo(long total) {
            synchronized (Allotment.this) {
                grow(Math.max(0, total - held));
            }
        }

        /** As {@link #growTo}, but says whether there was room. */
        public boolean tryGrowTo(long total) {
            synchronized (Allotment.this) {
                long more = Math.max(0, total - held);
                boolean fits = more <= capacity - leased && isFair(more);
                if (fits) {
                    growTo(total);
                }
                return fits;
            }
        }

        /** States all that is held, whether or not there is room. */
        public void hold(long total) {
            synchronized (Allotment.this) {
                if (!closed) {
                    leased += total - held;
                    leasedByKey.merge(key, total - held, (had, more) -> had + more == 0 ? null : had + more);
                    held = total;
                }
            }
        }

        @Override
        public void close() {
            synchronized (Allotment.this) {
                hold(0);
                closed = true;
            }
        }

        private boolean isFair(long more) {
            return more == 0
                    || FairShare.allows(key, leasedByKey.getOrDefault(key, 0L) - held, capacity - leased - more);
        }
    }
}
