package dev.segue.text.backend.current;

import static dev.segue.llama.current.CurrentStructs.CONTEXT_PARAMS;

import com.google.protobuf.ByteString;
import dev.segue.llama.Api;
import dev.segue.llama.Brake;
import dev.segue.llama.ContextHandle;
import dev.segue.llama.Llama;
import dev.segue.llama.Logits;
import dev.segue.llama.Model;
import dev.segue.llama.current.CurrentApi;
import dev.segue.llama.current.Device;
import dev.segue.text.batch.EngineContext;
import dev.segue.text.prompt.Cell;
import dev.segue.v1.ImageView;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.function.DoublePredicate;

/**
 * One unified pool. A step can be stopped only on a CPU, and only without a recurrent state: the library moves the states
 * of sequences that are not in the step, as part of its graph. Any other step is short, and is let finish.
 */
public final class CurrentContext implements EngineContext {
    private static final int DECODE = 1;

    @SuppressWarnings("MustBeClosedChecker") // Closed with the context.
    private final Arena arena = Arena.ofShared();

    private final Brake brake = new Brake();
    private final Model model;
    private final Llama llama;
    private final ContextHandle context;
    private final MemorySegment memory;
    private final MixedBatch batch;
    private final Traits traits;
    private int[] lastEntries = {};

    /**
     * @param cells the most in use at once
     * @param maxStep the most in one step
     * @param sequences the bound on sequence ids: from 2 to 256
     */
    public CurrentContext(Device device, Model model, int cells, int maxStep, int sequences) {
        this.model = model;
        this.llama = model.llama();
        boolean recurrent = llama.asBoolean(Api.MODEL_IS_RECURRENT, model.pointer())
                || llama.asBoolean(CurrentApi.MODEL_IS_HYBRID, model.pointer());
        // The library reserves a step in which every sequence has an output.
        int entries = Math.max(maxStep, sequences);
        MemorySegment params = llama.asSegment(CurrentApi.CONTEXT_DEFAULT_PARAMS, arena);
        CONTEXT_PARAMS.set(params, "n_ctx", Math.max(cells, entries));
        CONTEXT_PARAMS.set(params, "n_batch", entries);
        CONTEXT_PARAMS.set(params, "n_ubatch", entries);
        CONTEXT_PARAMS.set(params, "n_seq_max", sequences);
        CONTEXT_PARAMS.set(params, "n_outputs_max", sequences);
        CONTEXT_PARAMS.set(params, "kv_unified", true);
        // A cell that sequences share is not freed when the window passes it, so a smaller cache could run out.
        CONTEXT_PARAMS.set(params, "swa_full", true);
        CONTEXT_PARAMS.set(params, "no_perf", true);
        if (!device.isGpu() && !recurrent) {
            CONTEXT_PARAMS.set(params, "cb_eval", brake.callback(arena));
        }
        llama.log().takeError();
        MemorySegment pointer = llama.asSegment(CurrentApi.INIT_FROM_MODEL, model.pointer(), params);
        if (pointer.address() == 0) {
            arena.close();
            throw device.failure("allocate a context of " + cells + " tokens");
        }
        memory = llama.asSegment(CurrentApi.GET_MEMORY, pointer);
        context = new ContextHandle(llama, pointer);
        batch = new MixedBatch(arena, model, pointer);
        boolean slides = llama.asInt(CurrentApi.MODEL_N_SWA, model.pointer()) > 0;
        traits = new Traits(cells, sequences, llama.log().quietly(this::mixes), !recurrent && !slides);
    }

    @Override
    public Traits traits() {
        return traits;
    }

    @Override
    public boolean compute(List<Span> spans, int threads, int checks, DoublePredicate shouldStop) {
        Cell first = spans.getFirst().cells().getFirst();
        boolean causal = first.isToken() || !spans.getFirst().viewOf(first).getBidirectional();
        llama.run(CurrentApi.SET_CAUSAL_ATTN, context.pointer(), causal);
        context.useThreads(threads);
        brake.arm(checks, shouldStop);
        int status = process(spans);
        boolean stopped = brake.disarm();
        if (status != 0) {
            throw new IllegalStateException(
                    "llama_process returned " + status + ": " + llama.log().takeError());
        }
        return !stopped;
    }

    @Override
    public Logits logits(int span) {
        return model.logits(context.pointer(), lastEntries[span]);
    }

    @Override
    public void remove(int sequence, int position) {
        if (!llama.asBoolean(CurrentApi.MEMORY_SEQ_RM, memory, sequence, position, -1)) {
            throw new IllegalStateException("llama.cpp cannot cut a sequence back to position " + position);
        }
    }

    @Override
    public void share(int from, int to, int position) {
        llama.run(CurrentApi.MEMORY_SEQ_CP, memory, from, to, 0, position);
    }

    @Override
    public long savedBytes(int sequence, int cells) {
        return context.savedBytes(sequence);
    }

    @Override
    public void save(int sequence, MemorySegment into) {
        context.save(sequence, into);
    }

    @Override
    public void restore(int sequence, MemorySegment saved, int cells) {
        if (!context.tryRestore(sequence, saved)) {
            throw new IllegalStateException("llama.cpp could not restore a sequence.");
        }
    }

    /** Returns once the device has finished too, so that an abort is never acknowledged while it computes. */
    private int process(List<Span> spans) {
        lastEntries = batch.fill(spans);
        int status = llama.asInt(CurrentApi.PROCESS, context.pointer(), DECODE, batch.pointer());
        llama.run(CurrentApi.SYNCHRONIZE, context.pointer());
        return status;
    }

    /** A few architectures refuse such a step, and the C API has no other way to ask. */
    private boolean mixes() {
        ImageView blank = ImageView.newBuilder()
                .setTokens(1)
                .setEmbeddings(ByteString.copyFrom(new byte[model.width() * Float.BYTES]))
                .build();
        List<Cell> both = List.of(Cell.token(0, 0), new Cell("blank", 0, 1));
        int status = process(List.of(new Span(0, both, Map.of("blank", blank), false)));
        remove(0, 0);
        return status == 0;
    }

    @Override
    public void close() {
        batch.close();
        context.close();
        arena.close();
    }
}
