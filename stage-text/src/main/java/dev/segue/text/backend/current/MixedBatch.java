package dev.segue.text.backend.current;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.segue.llama.Llama;
import dev.segue.llama.Model;
import dev.segue.llama.current.CurrentApi;
import dev.segue.llama.current.CurrentStructs;
import dev.segue.text.batch.EngineContext;
import dev.segue.text.prompt.Cell;
import dev.segue.text.prompt.ViewRows;
import dev.segue.v1.ImageView;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** The input of one step: tokens, and rows of views. It is filled again for each step. */
final class MixedBatch implements AutoCloseable {
    private final Llama llama;
    private final MemorySegment pointer;
    private final MemorySegment position;
    private final MemorySegment row;
    private final MemorySegment embedding;

    MixedBatch(Arena arena, Model model, MemorySegment context) {
        llama = model.llama();
        pointer = llama.asSegment(CurrentApi.BATCH_INIT, context);
        position = arena.allocate(JAVA_INT, ViewRows.AXES);
        row = arena.allocate(JAVA_FLOAT, model.width());
        embedding = arena.allocate(CurrentStructs.EMBEDDING.layout());
        CurrentStructs.EMBEDDING.set(embedding, "data", row);
        CurrentStructs.EMBEDDING.set(embedding, "n_rows", 1L);
        CurrentStructs.EMBEDDING.set(embedding, "n_embd", (long) model.width());
    }

    MemorySegment pointer() {
        return pointer;
    }

    /** Makes the spans its content, and returns the index of each one's last entry. */
    int[] fill(List<EngineContext.Span> spans) {
        llama.run(CurrentApi.BATCH_CLEAR, pointer);
        int[] lastEntries = new int[spans.size()];
        for (int i = 0; i < lastEntries.length; i++) {
            EngineContext.Span span = spans.get(i);
            for (Cell cell : span.cells()) {
                lastEntries[i] = add(span, cell);
            }
            llama.run(CurrentApi.BATCH_SET_OUTPUT_LOGITS, pointer, lastEntries[i], span.wantsLogits());
        }
        return lastEntries;
    }

    private int add(EngineContext.Span span, Cell cell) {
        int entry;
        if (cell.isToken()) {
            position.setAtIndex(JAVA_INT, 0, cell.position());
            entry = llama.asInt(CurrentApi.BATCH_ADD_TOKEN, pointer, span.sequence(), cell.index());
        } else {
            ImageView view = span.viewOf(cell);
            for (int axis = 0; axis < ViewRows.AXES; axis++) {
                position.setAtIndex(JAVA_INT, axis, ViewRows.position(view, cell, axis));
            }
            ViewRows.copy(view, cell.index(), row);
            entry = llama.asInt(CurrentApi.BATCH_ADD_EMBD, pointer, span.sequence(), embedding);
        }
        if (entry < 0) {
            throw new IllegalStateException("llama.cpp refused " + cell + " with " + entry);
        }
        llama.run(CurrentApi.BATCH_SET_POS, pointer, entry, position);
        return entry;
    }

    @Override
    public void close() {
        llama.run(CurrentApi.BATCH_FREE, pointer);
    }
}
