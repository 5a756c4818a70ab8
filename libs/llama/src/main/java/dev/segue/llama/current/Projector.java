package dev.segue.llama.current;

import static dev.segue.llama.current.CurrentStructs.MTMD_PARAMS;
import static dev.segue.llama.current.CurrentStructs.MTMD_PART;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.segue.llama.Brake;
import dev.segue.llama.Llama;
import dev.segue.llama.Model;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** A model's mmproj file: what turns pictures and sound into its embeddings. Any thread may split, and one encode. */
public final class Projector implements AutoCloseable {
    /** Of the stops in one graph on a CPU. Each costs tens of microseconds, and a graph takes a second. */
    private static final int STOP_CHECKS = 200;

    @SuppressWarnings("MustBeClosedChecker") // Closed with the projector.
    private final Arena arena = Arena.ofShared();

    private final Brake brake = new Brake();
    private final Llama llama;
    private final Model model;
    private final MemorySegment pointer;

    /**
     * @param model the language model, whose weights are not needed
     * @param maxImageTokens the bound for a model whose token count follows the picture's size
     */
    public Projector(Device device, Model model, Path mmproj, int threads, int maxImageTokens) {
        Model.requireGguf(mmproj);
        this.llama = device.llama();
        this.model = model;
        MemorySegment params = llama.asSegment(MtmdApi.DEFAULT_PARAMS, arena);
        MTMD_PARAMS.set(params, "use_gpu", device.isGpu());
        MTMD_PARAMS.set(params, "device", device.pointer());
        MTMD_PARAMS.set(params, "print_timings", false);
        MTMD_PARAMS.set(params, "n_threads", threads);
        MTMD_PARAMS.set(params, "image_max_tokens", maxImageTokens);
        // Its own warm-up reserves for a picture of its own choosing, which may be larger than any that is allowed.
        MTMD_PARAMS.set(params, "warmup", false);
        if (!device.isGpu()) {
            MTMD_PARAMS.set(params, "cb_eval", brake.callback(arena));
        }
        llama.log().takeError();
        pointer =
                llama.asSegment(MtmdApi.INIT_FROM_FILE, arena.allocateFrom(mmproj.toString()), model.pointer(), params);
        if (pointer.address() == 0) {
            arena.close();
            throw device.failure("load " + mmproj);
        }
    }

    public boolean sees() {
        return llama.asBoolean(MtmdApi.SUPPORT_VISION, pointer);
    }

    /** The rate in hertz at which it takes sound, if it does. */
    public OptionalInt hearsAt() {
        return llama.asBoolean(MtmdApi.SUPPORT_AUDIO, pointer)
                ? OptionalInt.of(llama.asInt(MtmdApi.AUDIO_SAMPLE_RATE, pointer))
                : OptionalInt.empty();
    }

    /** Scales and tiles a picture of 8-bit RGB. Empty if the model cannot take it. */
    public Optional<Chunks> splitPicture(int width, int height, byte[] rgb) {
        if (rgb.length != 3L * width * height) {
            throw new IllegalArgumentException(rgb.length + " bytes are no picture of " + width + "x" + height);
        }
        try (Arena scratch = Arena.ofConfined()) {
            return split(llama.asSegment(MtmdApi.BITMAP_INIT, width, height, scratch.allocateFrom(JAVA_BYTE, rgb)));
        }
    }

    /** Cuts mono samples at {@link #hearsAt} into windows. Empty if the model cannot take them. */
    public Optional<Chunks> splitSound(float[] samples) {
        try (Arena scratch = Arena.ofConfined()) {
            return split(llama.asSegment(
                    MtmdApi.BITMAP_INIT_FROM_AUDIO, (long) samples.length, scratch.allocateFrom(JAVA_FLOAT, samples)));
        }
    }

    /**
     * Encodes a chunk whose {@link Chunks} are still open. On a CPU, {@code stopped} is asked between graph nodes.
     *
     * @return its rows of float32, valid until the next call
     * @throws CancellationException if it stopped
     */
    public ByteBuffer encode(Chunks.Chunk chunk, BooleanSupplier stopped) {
        llama.log().takeError();
        brake.arm(STOP_CHECKS, _ -> stopped.getAsBoolean());
        int status = llama.asInt(MtmdApi.ENCODE_CHUNK, pointer, chunk.pointer());
        if (brake.disarm()) {
            throw new CancellationException();
        }
        if (status != 0) {
            throw new IllegalStateException(
                    "libmtmd could not encode: " + llama.log().takeError());
        }
        return llama.asSegment(MtmdApi.OUTPUT_EMBD, pointer)
                .reinterpret((long) chunk.tokens() * model.width() * Float.BYTES)
                .asByteBuffer();
    }

    MemorySegment pointer() {
        return pointer;
    }

    private Optional<Chunks> split(MemorySegment bitmap) {
        MemorySegment chunks = llama.asSegment(MtmdApi.CHUNKS_INIT);
        try (Arena scratch = Arena.ofConfined()) {
            MemorySegment part = scratch.allocate(MTMD_PART.layout());
            MTMD_PART.set(part, "bitmap", bitmap);
            if (llama.asInt(
                            MtmdApi.TOKENIZE_FROM_PARTS,
                            pointer,
                            chunks,
                            scratch.allocateFrom(ADDRESS, part),
                            1L,
                            false)
                    != 0) {
                llama.run(MtmdApi.CHUNKS_FREE, chunks);
                return Optional.empty();
            }
            return Optional.of(new Chunks(model, pointer, chunks));
        } finally {
            llama.run(MtmdApi.BITMAP_FREE, bitmap);
        }
    }

    @Override
    public void close() {
        llama.run(MtmdApi.FREE, pointer);
        arena.close();
    }
}
