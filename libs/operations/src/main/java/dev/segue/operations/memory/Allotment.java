package dev.segue.operations.memory;

import dev.segue.proto.SegueException;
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
    private long leased;

    public Allotment(long capacity, Function<Shortfall, SegueException> refusal) {
        this.capacity = capacity;
        this.refusal = refusal;
    }

    /** A lease of nothing yet. */
    public Lease open() {
        return new Lease();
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
        if (!hasRoom(more)) {
            throw refusal.apply(new Shortfall(held, more, leased, capacity));
        }
    }

    private boolean hasRoom(long more) {
        return more <= capacity - leased;
    }

    /** One holder's share. Once it is closed, it takes nothing more. */
    public final class Lease implements AutoCloseable {
        private long held;
        private boolean closed;

        private Lease() {}

        /** Refuses if there is no room. */
        public void grow(long more) {
            synchronized (Allotment.this) {
                requireRoom(held, more);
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
                boolean fits = hasRoom(Math.max(0, total - held));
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
    }
}
