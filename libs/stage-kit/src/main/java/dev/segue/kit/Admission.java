package dev.segue.kit;

import dev.segue.deployment.backend.Limits;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Leases a replica's slots, queue places and bytes in flight to calls. What does not fit is refused at once. */
final class Admission {
    record Counts(int active, int queued, long served, long bytesInFlight, long queueNanos, long computeNanos) {}

    private final String role;
    private final Limits limits;
    private final Allotment bytesInFlight;
    private final Busyness busyness;
    private final Deque<Place> queue = new ArrayDeque<>();
    private int active;
    private long served;
    private long queueNanos;
    private long computeNanos;
    private boolean closed;

    Admission(String role, Limits limits) {
        this.role = role;
        this.limits = limits;
        this.busyness = new Busyness(limits.slots(), System::nanoTime);
        this.bytesInFlight =
                new Allotment("the " + role + "'s max_io_bytes", limits.bytesInFlight(), this::tooManyBytes);
    }

    /**
     * Takes a slot, or else a place in the queue.
     *
     * @param first whether to go to the head of the queue
     * @param onSlot told, with no lock held, when a queued place gets its slot
     */
    synchronized Place enter(String key, boolean first, Runnable onSlot) {
        if (closed) {
            throw SegueException.unavailable("This " + role + " is shutting down.");
        }
        Place place = new Place(key, onSlot);
        if (active < limits.slots()) {
            grantSlot(place);
        } else if (queue.size() >= limits.queueLength()) {
            throw SegueException.full(
                    "max_queue_length",
                    "The %s is full: its %d slots and %d queue places are taken. Try again shortly."
                            .formatted(role, limits.slots(), limits.queueLength()));
        } else if (first) {
            queue.addFirst(place);
        } else {
            queue.addLast(place);
        }
        busyness.calls(active + queue.size());
        return place;
    }

    Busyness busyness() {
        return busyness;
    }

    synchronized Counts counts() {
        return new Counts(active, queue.size(), served, bytesInFlight.leased(), queueNanos, computeNanos);
    }

    /** Adds the times of a call that is ending to the replica's totals. */
    synchronized void account(Call<?, ?> call) {
        queueNanos += call.queueNanos();
        computeNanos += call.computeNanos();
    }

    /** Refuses all later calls. */
    synchronized void close() {
        closed = true;
    }

    /** Waits for every place to be given up, and says whether they were in time. */
    synchronized boolean awaitEmpty(long timeoutMillis) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + timeoutMillis * 1_000_000;
        while (active > 0) {
            long leftMillis = (deadlineNanos - System.nanoTime()) / 1_000_000;
            if (leftMillis <= 0) {
                return false;
            }
            wait(leftMillis);
        }
        return true;
    }

    private SegueException tooManyBytes(Allotment.Shortfall lack) {
        return lack.couldNeverFit()
                ? SegueException.invalid(
                        "max_io_bytes",
                        "The request brings the %s at least %d bytes, over the limit max_io_bytes of %d."
                                .formatted(role, lack.wanted(), lack.capacity()))
                : SegueException.full(
                        "max_io_bytes",
                        "The %s is full: %d more bytes would pass its max_io_bytes of %d. Try again shortly."
                                .formatted(role, lack.more(), lack.capacity()));
    }

    private void grantSlot(Place place) {
        active++;
        place.hasSlot = true;
    }

    /** One call's lease. Closing it again is harmless. */
    final class Place implements AutoCloseable {
        private final Runnable onSlot;
        private final Allotment.Lease bytes;
        private volatile boolean hasSlot;
        private boolean left;

        private Place(String key, Runnable onSlot) {
            this.bytes = bytesInFlight.open(key);
            this.onSlot = onSlot;
        }

        boolean hasSlot() {
            return hasSlot;
        }

        /** Adds to the bytes that the call holds until it ends. */
        void charge(long more) {
            synchronized (Admission.this) {
                if (!left) {
                    bytes.grow(more);
                }
            }
        }

        @Override
        public void close() {
            Place next = null;
            synchronized (Admission.this) {
                if (left) {
                    return;
                }
                left = true;
                served++;
                bytes.close();
                if (hasSlot) {
                    active--;
                    next = queue.poll();
                } else {
                    queue.remove(this);
                }
                if (next != null) {
                    grantSlot(next);
                }
                busyness.calls(active + queue.size());
                Admission.this.notifyAll();
            }
            if (next != null) {
                next.onSlot.run();
            }
        }
    }
}
