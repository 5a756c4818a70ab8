package dev.segue.gateway.memory;

import dev.segue.proto.SegueException;

/** Bytes of the gateway's heap that are leased for one purpose. Safe for any thread. */
public final class Allotment {
    private final String limitName;
    private final String content;
    private final long capacity;
    private long leased;

    Allotment(String limitName, String content, long capacity) {
        this.limitName = limitName;
        this.content = content;
        this.capacity = capacity;
    }

    public Lease open() {
        return new Lease();
    }

    public long capacity() {
        return capacity;
    }

    public synchronized long leased() {
        return leased;
    }

    /** Refuses as full if this much more would not fit now. */
    public synchronized void requireRoom(long bytes) {
        if (leased + bytes > capacity) {
            throw SegueException.full(
                    limitName,
                    "The gateway holds %d bytes of %s, and %s gives it room for %d. Try again shortly."
                            .formatted(leased, content, limitName, capacity));
        }
    }

    /** One holder's share. Once it is closed, it takes nothing more. */
    public final class Lease implements AutoCloseable {
        private long bytes;
        private boolean closed;

        private Lease() {}

        /** Refuses as full, or as invalid if it could never fit. */
        public void grow(long more) {
            synchronized (Allotment.this) {
                if (bytes + more > capacity) {
                    throw SegueException.invalid(
                            limitName,
                            "The request needs at least %d bytes of %s, and %s gives the gateway room for %d."
                                    .formatted(bytes + more, content, limitName, capacity));
                }
                requireRoom(more);
                hold(bytes + more);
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

        /** States all that is held, whether or not there is room. */
        public void hold(long total) {
            synchronized (Allotment.this) {
                if (!closed) {
                    leased += total - bytes;
                    bytes = total;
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
