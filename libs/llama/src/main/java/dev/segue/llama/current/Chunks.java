package dev.segue.llama.current;

import static dev.segue.llama.current.CurrentStructs.MTMD_POSITION;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.segue.llama.Llama;
import dev.segue.llama.Model;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A picture or a recording as libmtmd has cut it: chunks to encode, and the model's tokens around them. */
public final class Chunks implements AutoCloseable {
    /**
     * One piece of a picture or a recording.
     *
     * @param before the tokens that precede it, such as a tile's marker
     * @param span how far it moves the position
     * @param positions for a multi-axis model, each row's on four axes if the chunk begins at 0; or else empty
     * @param absolute for each of those, whether it is the same wherever the chunk begins
     * @param bidirectional whether its rows all attend to each other
     */
    public record Chunk(
            MemorySegment pointer,
            List<Integer> before,
            int tokens,
            int span,
            List<Integer> positions,
            List<Boolean> absolute,
            boolean bidirectional) {}

    private static final int TEXT = 0;
    private static final int IMAGE = 1;

    /** In the order in which a batch takes them, which is not the struct's. */
    private static final long[] AXES =
            Stream.of("t", "y", "x", "z").mapToLong(MTMD_POSITION::offset).toArray();

    private final Llama llama;
    private final MemorySegment pointer;
    private final List<Chunk> chunks = new ArrayList<>();
    private final List<Integer> after = new ArrayList<>();

    Chunks(Model model, MemorySegment projector, MemorySegment pointer) {
        this.llama = model.llama();
        this.pointer = pointer;
        for (long index = 0, size = llama.asLong(MtmdApi.CHUNKS_SIZE, pointer); index < size; index++) {
            MemorySegment chunk = llama.asSegment(MtmdApi.CHUNKS_GET, pointer, index);
            int type = llama.asInt(MtmdApi.CHUNK_TYPE, chunk);
            if (type == TEXT) {
                after.addAll(text(chunk));
            } else {
                chunks.add(read(projector, chunk, type == IMAGE && model.isMultiAxis()));
                after.clear();
            }
        }
    }

    public List<Chunk> chunks() {
        return List.copyOf(chunks);
    }

    /** The tokens that follow the last chunk. */
    public List<Integer> after() {
        return List.copyOf(after);
    }

    private Chunk read(MemorySegment projector, MemorySegment chunk, boolean onAxes) {
        int tokens = Math.toIntExact(llama.asLong(MtmdApi.CHUNK_N_TOKENS, chunk));
        List<Integer> positions = new ArrayList<>();
        List<Boolean> absolute = new ArrayList<>();
        if (onAxes) {
            MemorySegment image = llama.asSegment(MtmdApi.CHUNK_IMAGE, chunk);
            try (Arena arena = Arena.ofConfined()) {
                for (long row = 0; row < tokens; row++) {
                    MemorySegment atZero = llama.asSegment(MtmdApi.DECODER_POS, arena, image, 0, row);
                    MemorySegment atOne = llama.asSegment(MtmdApi.DECODER_POS, arena, image, 1, row);
                    for (long axis : AXES) {
                        positions.add(atZero.get(JAVA_INT, axis));
                        absolute.add(atZero.get(JAVA_INT, axis) == atOne.get(JAVA_INT, axis));
                    }
                }
            }
        }
        return new Chunk(
                chunk,
                after(),
                tokens,
                llama.asInt(MtmdApi.CHUNK_N_POS, chunk),
                positions,
                absolute,
                llama.asBoolean(MtmdApi.USE_NON_CAUSAL, projector, chunk));
    }

    private List<Integer> text(MemorySegment chunk) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_LONG);
            MemorySegment ids = llama.asSegment(MtmdApi.CHUNK_TEXT, chunk, count);
            return Arrays.stream(ids.reinterpret(count.get(JAVA_LONG, 0) * Integer.BYTES)
                            .toArray(JAVA_INT))
                    .boxed()
                    .toList();
        }
    }

    @Override
    public void close() {
        llama.run(MtmdApi.CHUNKS_FREE, pointer);
    }
}
