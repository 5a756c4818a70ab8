package dev.segue.text.backend.bundled;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.segue.llama.Model;
import dev.segue.text.batch.EngineContext;
import dev.segue.text.prompt.Cell;
import dev.segue.text.prompt.ViewRows;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** The input of one step: tokens or embeddings, never both. It is filled again for each step. */
final class Batch {
    private final int capacity;
    private final int vocabularySize;
    private final long rowBytes;
    private final MemorySegment struct;
    private final MemorySegment tokens;
    private final MemorySegment embeddings;
    private final MemorySegment positions;
    private final MemorySegment sequences;
    private final MemorySegment outputs;
    private int size;
    private boolean embedded;

    Batch(Arena arena, Model model, int capacity) {
        this.capacity = capacity;
        vocabularySize = model.vocabulary().size();
        rowBytes = model.width() * JAVA_FLOAT.byteSize();
        struct = arena.allocate(BundledApi.BATCH.layout());
        tokens = arena.allocate(JAVA_INT, capacity);
        embeddings = arena.allocate(JAVA_FLOAT, (long) capacity * model.width());
        positions = arena.allocate(JAVA_INT, capacity);
        sequences = arena.allocate(JAVA_INT, capacity);
        outputs = arena.allocate(capacity);
        // Each entry belongs to a list of sequences, which here always has one member.
        MemorySegment listLengths = arena.allocate(JAVA_INT, capacity);
        MemorySegment lists = arena.allocate(ADDRESS, capacity);
        for (int i = 0; i < capacity; i++) {
            listLengths.setAtIndex(JAVA_INT, i, 1);
            lists.setAtIndex(ADDRESS, i, sequences.asSlice(i * JAVA_INT.byteSize()));
        }
        point("pos", positions);
        point("n_seq_id", listLengths);
        point("seq_id", lists);
        point("logits", outputs);
    }

    int size() {
        return size;
    }

    /** Returns the index of the span's last entry, under which its logits are read. */
    int add(EngineContext.Span span) {
        for (Cell cell : span.cells()) {
            Objects.checkIndex(size, capacity);
            if (cell.isToken()) {
                tokens.setAtIndex(JAVA_INT, size, Objects.checkIndex(cell.index(), vocabularySize));
            } else {
                ViewRows.copy(span.viewOf(cell), cell.index(), embeddings.asSlice(size * rowBytes, rowBytes));
            }
            add(span.sequence(), cell.position(), !cell.isToken());
        }
        outputs.set(JAVA_BYTE, size - 1, (byte) (span.wantsLogits() ? 1 : 0));
        return size - 1;
    }

    void clear() {
        size = 0;
    }

    MemorySegment struct() {
        if (size == 0) {
            throw new IllegalStateException("The batch is empty.");
        }
        BundledApi.BATCH.set(struct, "n_tokens", size);
        point("token", embedded ? MemorySegment.NULL : tokens);
        point("embd", embedded ? embeddings : MemorySegment.NULL);
        return struct;
    }

    private void add(int sequence, int position, boolean embedding) {
        if (size > 0 && embedding != embedded) {
            throw new IllegalStateException("A batch holds tokens or embeddings, never both.");
        }
        embedded = embedding;
        positions.setAtIndex(JAVA_INT, size, position);
        sequences.setAtIndex(JAVA_INT, size, sequence);
        outputs.set(JAVA_BYTE, size, (byte) 0);
        size++;
    }

    private void point(String field, MemorySegment target) {
        BundledApi.BATCH.set(struct, field, target);
    }
}
