package dev.segue.text.batch;

import dev.segue.text.prompt.Cell;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Who holds what in the key-value pool. For the engine's thread.
 *
 * <p>A sequence that has ended is idle: it is kept for prompts that begin with it. On a GPU it stays in the pool until
 * its room is needed. On a CPU every token pays for attention up to the pool's highest occupied cell, whoever owns it; so
 * there an idle sequence stays just until the next step, and is then parked.
 */
final class Pool implements AutoCloseable {
    /** One sequence's place in the pool. */
    static final class Slot {
        final int id;

        /** What has been computed. */
        final List<Cell> cells = new ArrayList<>();

        private boolean parked;

        private Slot(int id) {
            this.id = id;
        }
    }

    private final EngineContext context;
    private final EngineContext.Traits traits;
    private final Prefixes prefixes;
    private final Parking parking;
    private final int maxIdleCells;
    private final BitSet ids = new BitSet();
    private final List<Slot> live = new ArrayList<>();

    /** The least recently used first. */
    private final List<Slot> idle = new ArrayList<>();

    Pool(EngineContext context, int maxIdleCells, long parkedBytes) {
        this.context = context;
        this.traits = context.traits();
        this.prefixes = new Prefixes(traits.rewinds());
        this.parking = new Parking(parkedBytes, prefixes);
        this.maxIdleCells = maxIdleCells;
    }

    EngineContext.Traits traits() {
        return traits;
    }

    Slot open() {
        if (ids.cardinality() == traits.sequences()) {
            evict(idle.removeFirst());
        }
        Slot slot = new Slot(ids.nextClearBit(0));
        ids.set(slot.id);
        live.add(slot);
        return slot;
    }

    /** Leaves the slot's cells to whoever begins with them. */
    void retire(Slot slot) {
        live.remove(slot);
        if (slot.cells.isEmpty()) {
            free(slot);
            return;
        }
        for (Slot older : List.copyOf(idle)) {
            if (prefixes.covers(slot.cells, older.cells)) {
                idle.remove(older);
                free(older);
            }
        }
        idle.add(slot);
    }

    /** Keeps the slot's state as it is now, for a model that could not come back to it. */
    void snapshot(Slot slot) {
        Slot copy = open();
        share(slot, copy, slot.cells.size());
        retire(copy);
    }

    /**
     * Cuts the slot to a length that is not inside a view, or empties it if the model cannot go back. Also removes what a
     * step that was stopped has left beyond its cells.
     */
    void truncate(Slot slot, int length) {
        int kept = traits.rewinds() || length == slot.cells.size() ? length : 0;
        slot.cells.subList(kept, slot.cells.size()).clear();
        context.remove(slot.id, positionAfter(slot.cells, kept));
    }

    /** Gives {@code slot} more of {@code wanted} if another sequence, live, idle or parked, has computed it. */
    boolean reuse(Slot slot, List<Cell> wanted) {
        int held = slot.cells.size();
        int most = held;
        Slot lender = null;
        for (List<Slot> others : List.of(live, idle)) {
            for (Slot other : others) {
                int usable = prefixes.usable(other.cells, wanted, most);
                if (usable > 0) {
                    most = usable;
                    lender = other;
                }
            }
        }
        if (lender != null) {
            share(lender, slot, most);
            if (isWellUsed(most, lender.cells) && idle.remove(lender)) {
                idle.add(lender);
            }
        }
        if (parking.best(wanted, most).isPresent()) {
            evictDownTo(0);
            // Parking those may have pushed the match out.
            parking.best(wanted, most).ifPresent(found -> restore(slot, found));
        }
        return slot.cells.size() > held;
    }

    /** Clears the way for a step of {@code cells}. */
    void prepare(int cells) {
        if (!idle.isEmpty()) {
            evictDownTo(Math.min(maxIdleCells, traits.cells() - cellsOf(live) - cells));
        }
        context.prepare(cells);
    }

    /** Uses a moment without work to copy out one idle sequence, so that the next step need not. */
    boolean parkAhead() {
        Optional<Slot> next =
                idle.stream().filter(slot -> !slot.parked && canPark(slot)).findFirst();
        next.ifPresent(this::park);
        return next.isPresent();
    }

    /** Whether all of a slot that has cells fits the cache. */
    boolean canPark(Slot slot) {
        return parking.capacityBytes() > 0 && savedBytes(slot) <= parking.capacityBytes();
    }

    private void share(Slot from, Slot to, int length) {
        truncate(to, 0);
        context.share(from.id, to.id, positionAfter(from.cells, length));
        to.cells.addAll(from.cells.subList(0, length));
    }

    private void restore(Slot slot, Parking.Match match) {
        Parking.Parked parked = match.parked();
        if (cellsOf(live) - slot.cells.size() + parked.cells().size() > traits.cells()) {
            return;
        }
        truncate(slot, 0);
        context.restore(slot.id, parked.state(), parked.cells().size());
        slot.cells.addAll(parked.cells());
        truncate(slot, match.cells());
        if (isWellUsed(match.cells(), parked.cells())) {
            parking.touch(parked);
        }
    }

    private void evictDownTo(int cells) {
        for (int excess = cellsOf(idle) - cells; excess > 0 && !idle.isEmpty(); ) {
            excess -= idle.getFirst().cells.size();
            evict(idle.removeFirst());
        }
    }

    private void evict(Slot slot) {
        try {
            if (!slot.parked && parking.capacityBytes() > 0 && !canPark(slot)) {
                // One cell less, for the header.
                long fits = slot.cells.size() * parking.capacityBytes() / savedBytes(slot) - 1;
                truncate(slot, Cell.cutAtOrBefore(slot.cells, (int) Math.max(0, fits)));
            }
            if (!slot.parked && !slot.cells.isEmpty() && canPark(slot)) {
                park(slot);
            }
        } finally {
            free(slot);
        }
    }

    private void park(Slot slot) {
        slot.parked = true;
        parking.park(slot.cells, savedBytes(slot), state -> context.save(slot.id, state));
    }

    private void free(Slot slot) {
        truncate(slot, 0);
        ids.clear(slot.id);
    }

    private long savedBytes(Slot slot) {
        return context.savedBytes(slot.id, slot.cells.size());
    }

    /** Lending the template's first tokens is no reason to be kept. */
    private static boolean isWellUsed(int lent, List<Cell> cells) {
        return 2 * lent >= cells.size();
    }

    /** No more than these are in use: a cell that slots share counts for each. */
    private static int cellsOf(List<Slot> slots) {
        int cells = 0;
        for (Slot slot : slots) {
            cells += slot.cells.size();
        }
        return cells;
    }

    private static int positionAfter(List<Cell> cells, int length) {
        return length == 0 ? 0 : cells.get(length - 1).position() + 1;
    }

    @Override
    public void close() {
        parking.close();
    }
}
