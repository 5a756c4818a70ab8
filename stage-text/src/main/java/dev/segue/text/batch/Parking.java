package dev.segue.text.batch;

import dev.segue.text.prompt.Cell;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Idle sequences, copied out of the pool and off the heap. Near copies leave first, and then the least recently used. For one thread. */
final class Parking implements AutoCloseable {
    record Parked(List<Cell> cells, MemorySegment state, Arena arena) {}

    /** @param worth the cells that it saves computing, less the cost of restoring it, in the same unit */
    record Match(Parked parked, int cells, int worth) {}

    /** Restoring a cell takes about 15 µs and computing one 6 ms. This leaves a margin. */
    private static final int RESTORES_PER_COMPUTE = 128;

    /** Each prompt is compared with them all. */
    private static final int MAX_ENTRIES = 256;

    /** The end of a question and the start of its reply. */
    private static final int SMALL_LOSS_CELLS = 64;

    private final long capacityBytes;
    private final Prefixes prefixes;
    private final List<Parked> oldestFirst = new ArrayList<>();
    private long bytes;

    Parking(long capacityBytes, Prefixes prefixes) {
        this.capacityBytes = capacityBytes;
        this.prefixes = prefixes;
    }

    long capacityBytes() {
        return capacityBytes;
    }

    /** Has {@code save} fill {@code stateBytes}, at most the capacity, unless an entry covers these cells. */
    @SuppressWarnings("MustBeClosedChecker") // The entry owns its arena until it is dropped.
    void park(List<Cell> cells, long stateBytes, Consumer<MemorySegment> save) {
        for (Parked parked : List.copyOf(oldestFirst)) {
            if (prefixes.covers(parked.cells(), cells)) {
                touch(parked);
                return;
            }
            if (prefixes.covers(cells, parked.cells())) {
                drop(parked);
            }
        }
        while (bytes + stateBytes > capacityBytes || oldestFirst.size() == MAX_ENTRIES) {
            drop(oldestFirst.stream()
                    .filter(parked -> isNearlyCovered(parked, cells))
                    .findFirst()
                    .orElseGet(oldestFirst::getFirst));
        }
        Arena arena = Arena.ofConfined();
        try {
            MemorySegment state = arena.allocate(stateBytes);
            save.accept(state);
            oldestFirst.add(new Parked(List.copyOf(cells), state, arena));
            bytes += stateBytes;
        } catch (RuntimeException e) {
            arena.close();
            throw e;
        }
    }

    /** The entry that is worth most to {@code wanted}, if any is worth more than the {@code held} cells it has. */
    Optional<Match> best(List<Cell> wanted, int held) {
        Match best = null;
        for (Parked parked : oldestFirst) {
            int common = prefixes.usable(parked.cells(), wanted, held);
            int worth = common - parked.cells().size() / RESTORES_PER_COMPUTE;
            if (worth > held && (best == null || worth >= best.worth())) {
                best = new Match(parked, common, worth);
            }
        }
        return Optional.ofNullable(best);
    }

    void touch(Parked parked) {
        oldestFirst.remove(parked);
        oldestFirst.add(parked);
    }

    /** A live session's guesses at one turn each leave a copy of its whole history, and must not push out other sessions'. */
    private boolean isNearlyCovered(Parked parked, List<Cell> cells) {
        int shared = prefixes.usable(cells, parked.cells(), 0);
        int own = parked.cells().size() - shared;
        return own <= Math.min(shared, SMALL_LOSS_CELLS);
    }

    private void drop(Parked parked) {
        oldestFirst.remove(parked);
        bytes -= parked.state().byteSize();
        parked.arena().close();
    }

    @Override
    public void close() {
        List.copyOf(oldestFirst).forEach(this::drop);
    }
}
