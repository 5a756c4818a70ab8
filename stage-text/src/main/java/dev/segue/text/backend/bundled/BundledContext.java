package dev.segue.text.backend.bundled;

import static dev.segue.text.backend.bundled.BundledApi.CONTEXT_PARAMS;

import dev.segue.llama.Brake;
import dev.segue.llama.ContextHandle;
import dev.segue.llama.Llama;
import dev.segue.llama.Logits;
import dev.segue.llama.Model;
import dev.segue.models.ModelException;
import dev.segue.text.batch.EngineContext;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.DoublePredicate;

/** A pool in which a step needs a run of free cells, and every token attends over the holes too. So it is defragmented. */
public final class BundledContext implements EngineContext {
    /** The library raises a smaller n_batch to this, with a warning. */
    private static final int MIN_BATCH = 64;

    /** What llama_decode returns if no run of free cells is as long as the batch. */
    private static final int NO_ROOM = -3;

    /** One defragmentation moves a bounded number of runs: this many with 32 layers... */
    private static final int MOVES_PER_PASS = 341;

    /** ...and more than this with any model. */
    private static final int MIN_MOVES_PER_PASS = 64;

    /** Attention is padded to this many cells anyway. */
    private static final int HARMLESS_HOLES = 32;

    /** Moving one cell costs about what 50 tokens pay for attending to one hole. */
    private static final int TOKENS_PER_MOVE = 50;

    @SuppressWarnings("MustBeClosedChecker") // Closed with the context.
    private final Arena arena = Arena.ofShared();

    private final Brake brake = new Brake();
    private final Model model;
    private final Llama llama;
    private final Traits traits;
    private final ContextHandle context;
    private final Batch batch;
    private int[] lastEntries = {};
    private long bytesPerCell;

    /** The cells freed since the pool was last compact. No more than these can be holes. */
    private int holes;

    private long wastedCellTokens;

    /**
     * @param cells the most in use at once
     * @param maxStep the most in one step
     * @param sequences the bound on sequence ids
     */
    public BundledContext(Model model, int cells, int maxStep, int sequences) {
        this.model = model;
        this.llama = model.llama();
        this.traits = new Traits(cells, sequences, false, true);
        MemorySegment params = llama.asSegment(BundledApi.CONTEXT_DEFAULT_PARAMS, arena);
        // Defragmenting ends the process unless a whole step still fits behind the cells in use.
        CONTEXT_PARAMS.set(params, "n_ctx", cells + maxStep);
        CONTEXT_PARAMS.set(params, "n_batch", Math.max(MIN_BATCH, maxStep));
        CONTEXT_PARAMS.set(params, "n_ubatch", maxStep);
        CONTEXT_PARAMS.set(params, "n_seq_max", sequences);
        CONTEXT_PARAMS.set(params, "no_perf", true);
        CONTEXT_PARAMS.set(params, "cb_eval", brake.callback(arena));
        MemorySegment pointer = llama.asSegment(BundledApi.INIT_FROM_MODEL, model.pointer(), params);
        if (pointer.address() == 0) {
            arena.close();
            throw ModelException.invalid(
                    "llama.cpp cannot allocate a context of " + cells + " tokens. Lower context_tokens.");
        }
        context = new ContextHandle(llama, pointer);
        batch = new Batch(arena, model, maxStep);
    }

    @Override
    public Traits traits() {
        return traits;
    }

    /** Defragments once the holes have cost what that will, which is never worse than twice the best choice. */
    @Override
    public void prepare(int cells) {
        wastedCellTokens = holes < HARMLESS_HOLES ? 0 : wastedCellTokens + (long) holes * cells;
        int moves = Math.min(holes, usedCells());
        if (wastedCellTokens > (long) TOKENS_PER_MOVE * Math.min(moves, MOVES_PER_PASS)) {
            defragment();
            holes = moves > MOVES_PER_PASS ? holes - MOVES_PER_PASS : 0;
            wastedCellTokens = 0;
        }
    }

    @Override
    public boolean compute(List<Span> spans, int threads, int checks, DoublePredicate shouldStop) {
        batch.clear();
        lastEntries = spans.stream().mapToInt(batch::add).toArray();
        requireRoom(batch.size());
        context.useThreads(threads);
        for (int pass = 0; pass <= maxPasses(); pass++) {
            brake.arm(checks, shouldStop);
            int status = llama.asInt(BundledApi.DECODE, context.pointer(), batch.struct());
            boolean stopped = brake.disarm();
            if (status == 0) {
                return !stopped;
            }
            if (status != NO_ROOM) {
                throw new IllegalStateException("llama_decode returned " + status);
            }
            defragment();
        }
        throw new IllegalStateException("A compact pool has no room for a step.");
    }

    @Override
    public Logits logits(int span) {
        return model.logits(context.pointer(), lastEntries[span]);
    }

    @Override
    public void remove(int sequence, int position) {
        int before = usedCells();
        llama.run(BundledApi.KV_SELF_SEQ_RM, context.pointer(), sequence, position, -1);
        int after = usedCells();
        holes = after == 0 ? 0 : Math.min(holes + before - after, traits.cells());
    }

    @Override
    public void share(int from, int to, int position) {
        llama.run(BundledApi.KV_SELF_SEQ_CP, context.pointer(), from, to, 0, position);
    }

    /** Asking the library is slow for scattered cells, so it is asked once. Its header is under one cell. */
    @Override
    public long savedBytes(int sequence, int cells) {
        if (bytesPerCell == 0) {
            bytesPerCell = Math.ceilDiv(context.savedBytes(sequence), cells);
        }
        return (cells + 1) * bytesPerCell;
    }

    @Override
    public void save(int sequence, MemorySegment into) {
        context.save(sequence, into);
    }

    @Override
    public void restore(int sequence, MemorySegment saved, int cells) {
        requireRoom(cells);
        for (int pass = 0; pass <= maxPasses(); pass++) {
            if (context.tryRestore(sequence, saved)) {
                return;
            }
            defragment();
        }
        throw new IllegalStateException("llama.cpp could not restore a sequence.");
    }

    /** A cell that sequences share counts once. */
    int usedCells() {
        return llama.asInt(BundledApi.KV_SELF_USED_CELLS, context.pointer());
    }

    /** Moves the highest cells into holes. One call may leave some holes. */
    private void defragment() {
        requireRoom(0);
        llama.run(BundledApi.KV_SELF_DEFRAG, context.pointer());
        llama.run(BundledApi.KV_SELF_UPDATE, context.pointer());
    }

    private int maxPasses() {
        return traits.cells() / MIN_MOVES_PER_PASS + 1;
    }

    private void requireRoom(int cells) {
        if (usedCells() + cells > traits.cells()) {
            throw new IllegalStateException("%d cells are in use, of %d, and %d more are wanted."
                    .formatted(usedCells(), traits.cells(), cells));
        }
    }

    @Override
    public void close() {
        context.close();
        arena.close();
    }
}
