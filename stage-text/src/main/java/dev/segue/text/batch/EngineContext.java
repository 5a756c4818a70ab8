package dev.segue.text.batch;

import dev.segue.llama.Logits;
import dev.segue.text.prompt.Cell;
import dev.segue.v1.ImageView;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoublePredicate;

/**
 * All that the loop needs of an engine: one pool of cells that sequences share, and the steps that fill it. For one
 * thread at a time.
 */
public interface EngineContext extends AutoCloseable {
    /**
     * What the engine and its model can do.
     *
     * @param cells the most in use at once
     * @param sequences the bound on sequence ids
     * @param mixes whether one step can hold both tokens and rows of views
     * @param rewinds whether a sequence can be cut back to any earlier token. A recurrent state or a sliding window cannot
     */
    record Traits(int cells, int sequences, boolean mixes, boolean rewinds) {}

    /**
     * One sequence's next cells.
     *
     * @param views by key, those that the cells are rows of
     */
    record Span(int sequence, List<Cell> cells, Map<String, ImageView> views, boolean wantsLogits) {
        public ImageView viewOf(Cell row) {
            return Objects.requireNonNull(views.get(row.view()));
        }
    }

    Traits traits();

    /** Does any housekeeping that should come before a step of {@code cells}. */
    default void prepare(int cells) {}

    /**
     * Computes the spans. A bidirectional view is a step's only span. An engine that can stop asks {@code shouldStop}
     * about {@code checks} times on the way, with the fraction done; it must not throw.
     *
     * @return false if it stopped; the spans' cells then hold rubbish, and the caller must remove them
     */
    boolean compute(List<Span> spans, int threads, int checks, DoublePredicate shouldStop);

    /** What follows a span of the last step that wanted them: the engine's own memory, valid until the next step. */
    Logits logits(int span);

    /** Removes a sequence's cells from {@code position} on. Unless it rewinds, that is all of them or a stopped step's. */
    void remove(int sequence, int position);

    /** Gives the empty {@code to} the cells of {@code from} before {@code position}: all, unless it rewinds. None is copied. */
    void share(int from, int to, int position);

    /** At least the size of what {@link #save} would write of a sequence of {@code cells}. */
    long savedBytes(int sequence, int cells);

    /** Copies a sequence that has cells out of the pool. */
    void save(int sequence, MemorySegment into);

    /** Gives an empty sequence the {@code cells} that were saved, for which there must be room. */
    void restore(int sequence, MemorySegment saved, int cells);

    @Override
    void close();
}
