package dev.segue.text.backend.llamaserver;

import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Leases llama-server's slots and the key-value pool that they share. The server would take any number of requests and
 * fail them all when the pool ran out. Knowing each request's slot also lets an abort be confirmed. Thread-safe.
 */
final class Slots {
    /** {@code scope} is whose prompt it holds; null if that is not certain. */
    private record Slot(int id, IntBuffer prompt, @Nullable String scope) {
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

        private final String scope;
        private boolean overwritten;

        private Taken(Slot slot, String scope, Allotment.Lease tokens) {
            this.scope = scope;
            this.slot = slot;
            this.tokens = tokens;
        }

        int id() {
            return slot.id();
        }

        /** Whether what the server has in the slot is this scope's own. */
        boolean mayUseCache() {
            return scope.equals(slot.scope());
        }

        /** Says that the server has read this prompt into the slot. */
        void overwritten() {
            overwritten = true;
        }

        void resize(int wanted) {
            tokens.growTo(wanted);
            tokens.hold(wanted);
        }

        @Override
        public void close() {
            synchronized (Slots.this) {
                tokens.close();
                idle.add(new Slot(slot.id(), slot.prompt(), overwritten || mayUseCache() ? scope : null));
            }
        }
    }

    private final Allotment pool;

    /** The longest idle first. */
    private final List<Slot> idle = new ArrayList<>();

    Slots(int count, int poolTokens) {
        pool = new Allotment(
                "the thinker's context",
                poolTokens,
                lack -> SegueException.full(
                        "context_tokens",
                        "The request needs %d context tokens, and %d of %d are free."
                                .formatted(lack.wanted(), lack.available(), lack.capacity())));
        for (int id = 0; id < count; id++) {
            idle.add(new Slot(id, IntBuffer.allocate(0), ""));
        }
    }

    /** The kit admits no more calls than there are slots, so only tokens can run out. */
    synchronized Taken take(String scope, int[] prompt, int tokens) {
        Allotment.Lease lease = pool.open(scope);
        lease.grow(tokens);
        Slot best = idle.stream()
                .max(Comparator.comparingInt(slot -> scope.equals(slot.scope()) ? slot.reusableFor(prompt) : 0))
                .orElseThrow();
        idle.remove(best);
        return new Taken(new Slot(best.id(), IntBuffer.wrap(prompt), best.scope()), scope, lease);
    }

    long leasedTokens() {
        return pool.leased();
    }
}
