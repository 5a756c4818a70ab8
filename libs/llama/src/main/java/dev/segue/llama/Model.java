package dev.segue.llama;

import dev.segue.models.ModelException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A GGUF file's weights, shared by every sequence. Any thread may read from it. */
public final class Model implements AutoCloseable {
    /** The bit of llama_rope_type that gives a token several positions. */
    private static final int ROPE_MULTI_AXIS = 8;

    private final Llama llama;
    private final MemorySegment pointer;
    private final int width;
    private final Vocabulary vocabulary;

    /** Takes over what the library has loaded from {@code file}, or frees and refuses a model that writes no text. */
    public Model(Llama llama, MemorySegment pointer, Path file, int width) {
        this.llama = llama;
        this.pointer = pointer;
        this.width = width;
        if (llama.asBoolean(Api.MODEL_HAS_ENCODER, pointer)
                || metadata(architecture() + ".attention.causal").equals(Optional.of("false"))) {
            throw refuse(file, "decoder-only language models");
        }
        this.vocabulary = new Vocabulary(llama, llama.asSegment(Api.MODEL_GET_VOCAB, pointer));
    }

    /** The library would say this on standard error alone. */
    public static void requireGguf(Path file) {
        try (InputStream bytes = Files.newInputStream(file)) {
            if (!new String(bytes.readNBytes(4), StandardCharsets.ISO_8859_1).equals("GGUF")) {
                throw ModelException.invalid(file + " is not a GGUF file. For a checkpoint, name its folder.");
            }
        } catch (IOException e) {
            throw ModelException.storage(file, e);
        }
    }

    /** Frees a model that is not one of those {@code supported}, and returns what to throw. */
    public ModelException refuse(Path file, String supported) {
        String architecture = architecture();
        close();
        return ModelException.unsupportedArchitecture(file, architecture, supported);
    }

    public Llama llama() {
        return llama;
    }

    public MemorySegment pointer() {
        return pointer;
    }

    public Vocabulary vocabulary() {
        return vocabulary;
    }

    /** How many floats one row of a picture's embeddings has. */
    public int width() {
        return width;
    }

    /** Whether a row of a picture has a position on each of several axes (M-RoPE). */
    public boolean isMultiAxis() {
        int type = llama.asInt(Api.MODEL_ROPE_TYPE, pointer);
        return type > 0 && (type & ROPE_MULTI_AXIS) != 0;
    }

    /** The longest sequence that the model was trained on. */
    public int trainedTokens() {
        return llama.asInt(Api.MODEL_N_CTX_TRAIN, pointer);
    }

    /** A value of the file's metadata that is not an array, as text. */
    public Optional<String> metadata(String key) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocateFrom(key);
            int length = llama.asInt(Api.MODEL_META_VAL_STR, pointer, name, MemorySegment.NULL, 0L);
            if (length < 0) {
                return Optional.empty();
            }
            MemorySegment value = arena.allocate(length + 1L);
            llama.run(Api.MODEL_META_VAL_STR, pointer, name, value, value.byteSize());
            return Optional.of(value.getString(0));
        }
    }

    /** The logits that a context's last step left at an index of its batch, valid until its next step. */
    public Logits logits(MemorySegment context, int index) {
        MemorySegment row = llama.asSegment(Api.GET_LOGITS_ITH, context, index);
        if (row.address() == 0) {
            throw new IllegalStateException("The step has no logits at " + index);
        }
        return new Logits(row.reinterpret((long) vocabulary.size() * Float.BYTES));
    }

    private String architecture() {
        return metadata("general.architecture").orElse("unknown");
    }

    /** Its contexts and grammars must be closed first. */
    @Override
    public void close() {
        llama.run(Api.MODEL_FREE, pointer);
    }
}
