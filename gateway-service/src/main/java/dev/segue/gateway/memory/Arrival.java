package dev.segue.gateway.memory;

import dev.segue.operations.memory.Allotment;

/** Leases a connection's messages as their bytes arrive, before any is whole. Safe for any thread. */
public final class Arrival implements AutoCloseable {
    /** So that an abort, or a moment of a live session's audio, gets in however full the gateway is. */
    private static final long FREE_BYTES = 128 << 10;

    private final Allotment.Lease lease;
    private final long capacity;
    private final int copies;
    private long bytes;

    /** {@code copies} is how many times over a message exists while it is parsed. */
    public Arrival(Allotment allotment, String key, int copies) {
        this.lease = allotment.open(key);
        this.capacity = allotment.capacity();
        this.copies = copies;
    }

    /** Refuses as full, after which the connection must end. */
    public synchronized void add(long more) {
        long extra = charge(bytes + more) - charge(bytes);
        bytes += more;
        if (extra > 0) {
            lease.growOrClose(extra);
        }
    }

    /** Forgets all but this many bytes. */
    public synchronized void keep(long kept) {
        bytes = Math.min(bytes, kept);
        lease.hold(charge(bytes));
    }

    public synchronized void forget(long handled) {
        keep(Math.max(0, bytes - handled));
    }

    @Override
    public void close() {
        lease.close();
    }

    private long charge(long size) {
        return Math.clamp(copies * (size - FREE_BYTES), 0, capacity);
    }
}
