package dev.segue.text.batch;

import dev.segue.text.batch.Scheduler.Demand;
import dev.segue.text.batch.Scheduler.Kind;
import dev.segue.text.prompt.Cell;
import dev.segue.text.prompt.Prompt;
import dev.segue.v1.ImageView;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One request's cells, in the engine. Its owner must hold a lease for all that it gives, and all that is generated. */
public final class Sequence implements AutoCloseable {
    /** What a prompt is given for. */
    public enum Purpose {
        /** It is the leading part of a prompt that follows. */
        AHEAD,
        /** It is whole, and only to be cached. */
        CACHE,
        /** It is whole, and to be answered. */
        REPLY
    }

    private record Offer(Prompt prompt, Purpose purpose, long atNanos) {}

    private final Engine engine;
    final Client client;
    private final AtomicReference<@Nullable Offer> offer = new AtomicReference<>();
    volatile boolean closed;

    /** Whether the engine may be calling the client or computing for it. Guarded by the engine. */
    boolean inStep;

    // The rest belongs to the engine's thread.
    private final List<Cell> cells = new ArrayList<>();
    private Prompt prompt = Prompt.EMPTY;
    private Purpose purpose = Purpose.AHEAD;
    private Pool.@Nullable Slot slot;
    private int computedCells;
    private boolean prefilled;
    private boolean stalled;
    private boolean ended;
    long waitingSinceNanos;

    Sequence(Engine engine, Client client) {
        this.engine = engine;
        this.client = client;
    }

    /** Replaces the prompt given before. What the two have in common is not computed again. */
    public void give(Prompt prompt, Purpose purpose) {
        offer.set(new Offer(prompt, purpose, System.nanoTime()));
        engine.wake();
    }

    /** Returns once no compute is running for it, stopping a step if that is the quicker way. */
    @Override
    public void close() {
        engine.release(this);
    }

    /** Takes up a new prompt, and says what it needs now, if anything. */
    @Nullable
    Demand<Sequence> demand(Pool pool, long nowNanos) {
        Offer next = offer.getAndSet(null);
        if (next != null && !ended) {
            prompt = next.prompt();
            cells.clear();
            cells.addAll(prompt.cells());
            purpose = next.purpose();
            waitingSinceNanos = next.atNanos();
            stalled = false;
            int common = slot == null ? 0 : Cell.commonPrefix(slot.cells, reusable());
            if (slot != null && common < held()) {
                pool.truncate(slot, Cell.cutAtOrBefore(slot.cells, common));
            }
        }
        int held = held();
        if (!ended && purpose == Purpose.CACHE && held == cells.size()) {
            end(pool);
            client.prefilled(computedCells);
        }
        if (ended || held == cells.size() || !client.wantsWork()) {
            stalled = true;
            return null;
        }
        if (stalled) {
            stalled = false;
            waitingSinceNanos = nowNanos;
        }
        Kind kind = kindAt(held, pool.traits());
        int count = kind == Kind.DECODE ? 1 : runFrom(held, kind, pool.traits());
        return new Demand<>(this, kind, count, client.dueNanos(), waitingSinceNanos, computedCells > 0);
    }

    private Kind kindAt(int index, EngineContext.Traits traits) {
        Cell cell = cells.get(index);
        if (cell.isToken()) {
            return purpose == Purpose.REPLY && held() == cells.size() - 1 ? Kind.DECODE : Kind.PROMPT;
        }
        return viewOf(cell).getBidirectional() ? Kind.BLOCK : traits.mixes() ? Kind.PROMPT : Kind.ROWS;
    }

    /** How many cells can go into steps together. A model that does not rewind stops at each fork, for a snapshot. */
    private int runFrom(int start, Kind kind, EngineContext.Traits traits) {
        if (kind == Kind.BLOCK) {
            return viewOf(cells.get(start)).getTokens();
        }
        int limit = traits.rewinds()
                ? cells.size()
                : prompt.forks().stream()
                        .filter(fork -> fork > start)
                        .findFirst()
                        .orElse(cells.size());
        int end = start + 1;
        while (end < limit && kindAt(end, traits) == kind) {
            end++;
        }
        return end - start;
    }

    private ImageView viewOf(Cell row) {
        return Objects.requireNonNull(prompt.views().get(row.view()));
    }

    /** Returns whether it found some of what it needs computed already. */
    boolean reuse(Pool pool) {
        boolean found = pool.reuse(seat(pool), reusable());
        if (found && !pool.traits().rewinds()) {
            // A snapshot takes the place of whatever was computed ahead of it.
            computedCells = 0;
        }
        return found;
    }

    /** Its next {@code count} cells. */
    EngineContext.Span span(Pool pool, int count) {
        int end = held() + count;
        boolean wantsLogits = purpose == Purpose.REPLY && end == cells.size();
        return new EngineContext.Span(seat(pool).id, cells.subList(held(), end), prompt.views(), wantsLogits);
    }

    /** Records that a step computed its next {@code count} cells. */
    void advance(Pool pool, int count) {
        seat(pool).cells.addAll(cells.subList(held(), held() + count));
        computedCells += count;
        if (!pool.traits().rewinds() && prompt.forks().contains(held())) {
            pool.snapshot(seat(pool));
        }
        if (purpose == Purpose.REPLY && !prefilled && held() == cells.size()) {
            prefilled = true;
            client.prefilled(computedCells);
        }
    }

    /** Removes what a step that was stopped has left in the pool, and with it the earlier rows of a view that it was in. */
    void rollBack(Pool pool) {
        if (slot != null) {
            pool.truncate(slot, Cell.cutAtOrBefore(cells, held()));
        }
    }

    /** Ends it after a step that failed, of which nothing can be trusted. */
    void discard(Pool pool) {
        if (slot != null) {
            pool.truncate(slot, 0);
        }
        end(pool);
    }

    void append(int token) {
        cells.add(Cell.token(token, prompt.nextPosition() + cells.size() - prompt.size()));
    }

    /** Gives up its cells if it has had nothing to do since {@code sinceNanos}. It takes them back from the cache. */
    void stepAsideIfStalled(Pool pool, long sinceNanos, int minCells) {
        if (stalled && slot != null && waitingSinceNanos - sinceNanos < 0 && held() >= minCells && pool.canPark(slot)) {
            unseat(pool);
        }
    }

    void end(Pool pool) {
        ended = true;
        unseat(pool);
    }

    private void unseat(Pool pool) {
        if (slot != null) {
            pool.retire(slot);
            slot = null;
        }
    }

    /** The last cell before a reply is always computed, for its logits. */
    private List<Cell> reusable() {
        return purpose == Purpose.REPLY ? cells.subList(0, Cell.cutAtOrBefore(cells, cells.size() - 1)) : cells;
    }

    private int held() {
        return slot == null ? 0 : slot.cells.size();
    }

    private Pool.Slot seat(Pool pool) {
        if (slot == null) {
            slot = pool.open();
        }
        return slot;
    }
}
