package dev.segue.gateway.turn;

import dev.segue.proto.SegueException;

/** Bytes of the gateway's heap that requests lease for one purpose. Past the bound, a request is refused. */
final class Allotment {
    private final String limitName;
    private final long capacity;
    private long leased;

    Allotment(String limitName, long capacity) {
        this.limitName = limitName;
        this.capacity = capacity;
    }

    Lease open() {
        return new Lease();
    }

    /** One request's share. Closing it again is harmless. */
    final class Lease implements AutoCloseable {
        private long bytes;

        private Lease() {}

        void grow(long more) {
            synchronized (Allotment.this) {
                if (bytes + more > capacity) {
                    throw SegueException.invalid(
                            limitName,
                            "The request needs at least %d bytes in the gateway, over the limit %s of %d."
                                    .formatted(bytes + more, limitName, capacity));
                }
                if (leased + more > capacity) {
                    throw SegueException.full(
                            limitName,
                            "The gateway is full: %d more bytes would pass its %s of %d. Try again shortly."
                                    .formatted(more, limitName, capacity));
                }
                bytes += more;
                leased += more;
            }
        }

        @Override
        public void close() {
            synchronized (Allotment.this) {
                leased -= bytes;
                bytes = 0;
            }
        }
    }
}
