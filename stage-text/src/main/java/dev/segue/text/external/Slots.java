package dev.segue.text.external;

import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Leases llama-server's slots and the key-value pool that they share. The server would take any number of requests and
 * fail them all when the pool ran out. Knowing each request's slot also lets an abort be confirmed. Thread-safe.
 */
final class Slots {
    private record Slot(int id, IntBuffer prompt) {
        /** A slot is worth reusing for its cache only if that does not push out most of another conversation. */
        int reusableFor(int[] other) {
            int mismatch = prompt.mismatch(IntBuffer.wrap(other));
            int shared = mismatch < 0 ? prompt.limit() : mismatch;
            return 2 * shared >= prompt.limit() ? shared : 0;
        }
    }

    /** One request's slot, and its tokens of the pool. */
    final class Taken implements AutoCloseable {
        private final Slot slot;
        private final Allotment.Lease tokens;

        private Taken(Slot slot, Allotment.Lease tokens) {
            this.slot = slot;
            this.tokens = tokens;
        }

        int id() {
            return slot.id();
        }

        void resize(int wanted) {
            tokens.growTo(wanted);
            tokens.hold(wanted);
        }

        @Override
        public void close() {
            synchronized (Slots.this) {
                tokens.close();
                idle.add(slot);
            }
        }
    }

    private final Allotment pool;

    /** The longest idle first. */
    private final List<Slot> idle = new ArrayList<>();

    Slots(int count, int poolTokens) {
        pool = new Allotment(
                poolTokens,
                lack -> SegueException.full(
                        "context_tokens",
                        "The request needs %d context tokens, and %d of %d are free."
                                .formatted(lack.wanted(), lack.available(), lack.capacity())));
        for (int id = 0; id < count; id++) {
            idle.add(new Slot(id, IntBuffer.allocate(0)));
        }
    }

    /** The kit admits no more calls than there are slots, so only tokens can run out. */
    synchronized Taken take(int[] prompt, int tokens) {
        Allotment.Lease lease = pool.open();
        lease.grow(tokens);
        Slot best = idle.stream()
                .max(Comparator.comparingInt(slot -> slot.reusableFor(prompt)))
                .orElseThrow();
        idle.remove(best);
        return new Taken(new Slot(best.id(), IntBuffer.wrap(prompt)), lease);
    }

    long leasedTokens() {
        return pool.leased();
    }
}
