package dev.segue.llama;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.models.ModelException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;

/** A model's tokens. Any thread may use it. */
public final class Vocabulary {
    /**
     * A token that marks structure, and that text never becomes.
     *
     * @param stripsBefore whether it swallows the white space before it
     * @param stripsAfter whether it swallows the white space after it
     */
    public record Control(int id, String spelling, boolean stripsBefore, boolean stripsAfter) {}

    // Bits of llama_token_attr, and values of llama_vocab_type.
    private static final int UNKNOWN = 1;
    private static final int CONTROL = 1 << 3;
    private static final int ADDED = 1 << 4;
    private static final int STRIP_LEFT = 1 << 7;
    private static final int STRIP_RIGHT = 1 << 8;
    private static final int TYPE_NONE = 0;
    private static final int TYPE_BPE = 2;

    /**
     * The library splits text for byte-pair encoding with std::regex, which recurses for each character of a word. So
     * it is given this much at a time, which needs less than 512 KiB of stack.
     */
    private static final int MAX_RUN_CHARS = 512;

    /** Tags that are control tokens to some models and text to others. Replies are parsed by their spelling. */
    private static final Pattern TAGS = Pattern.compile("</?(think|tool_call)>");

    /** Added tokens of another shape, such as runs of white space, are ordinary text. */
    private static final Pattern MARKER = Pattern.compile("<\\S+>|\\[\\S+]");

    private final Llama llama;
    private final MemorySegment pointer;
    private final int size;
    private final boolean bytePairs;
    private final List<Control> controls = new ArrayList<>();
    private final List<String> markers = new ArrayList<>();
    private final BitSet silent = new BitSet();
    private final BitSet ending = new BitSet();

    Vocabulary(Llama llama, MemorySegment pointer) {
        this.llama = llama;
        this.pointer = pointer;
        int type = llama.asInt(Api.VOCAB_TYPE, pointer);
        if (type == TYPE_NONE) {
            throw ModelException.invalid("The GGUF file has no tokenizer. Convert the model again, with one.");
        }
        bytePairs = type == TYPE_BPE;
        size = llama.asInt(Api.VOCAB_N_TOKENS, pointer);
        for (int id = 0; id < size; id++) {
            int attributes = llama.asInt(Api.VOCAB_GET_ATTR, pointer, id);
            ending.set(id, llama.asBoolean(Api.VOCAB_IS_EOG, pointer, id));
            if ((attributes & (CONTROL | UNKNOWN)) != 0) {
                silent.set(id, !TAGS.matcher(spelling(id)).matches());
                controls.add(
                        new Control(id, spelling(id), (attributes & STRIP_LEFT) != 0, (attributes & STRIP_RIGHT) != 0));
            } else if ((attributes & ADDED) != 0 && MARKER.matcher(spelling(id)).matches()) {
                markers.add(spelling(id));
            }
        }
    }

    public int size() {
        return size;
    }

    public List<Control> controls() {
        return List.copyOf(controls);
    }

    /** The spellings of added tokens such as {@code <tool_call>}, which {@link #tokenize} finds even in plain text. */
    public List<String> markers() {
        return List.copyOf(markers);
    }

    /** Whether the token is structure alone, and adds nothing to a reply's text. */
    public boolean isSilent(int id) {
        return silent.get(id);
    }

    /** Whether the token ends a reply. */
    public boolean isEnding(int id) {
        return ending.get(id);
    }

    public int[] endings() {
        return ending.stream().toArray();
    }

    public OptionalInt bos() {
        return known(llama.asInt(Api.VOCAB_BOS, pointer));
    }

    public OptionalInt eos() {
        return known(llama.asInt(Api.VOCAB_EOS, pointer));
    }

    /** Whether the model expects every prompt to begin with {@link #bos()}. */
    public boolean needsBos() {
        return llama.asBoolean(Api.VOCAB_GET_ADD_BOS, pointer);
    }

    public String spelling(int id) {
        return new String(bytes(id), UTF_8);
    }

    /** A token's UTF-8, which may begin or end inside a character. A control token gives its spelling. */
    public byte[] bytes(int id) {
        Objects.checkIndex(id, size);
        try (Arena arena = Arena.ofConfined()) {
            int length = -llama.asInt(Api.TOKEN_TO_PIECE, pointer, id, MemorySegment.NULL, 0, 0, true);
            MemorySegment piece = arena.allocate(length);
            llama.run(Api.TOKEN_TO_PIECE, pointer, id, piece, length, 0, true);
            return piece.toArray(JAVA_BYTE);
        }
    }

    /** Tokenises plain text, in which the spelling of a control token is just words. */
    public void tokenize(String text, IntConsumer tokens) {
        int start = 0;
        while (start < text.length()) {
            int end = bytePairs ? endOfRun(text, start) : text.length();
            byte[] utf8 = text.substring(start, end).getBytes(UTF_8);
            // At worst each byte is a token, and a space is three bytes to SentencePiece, which adds one of its own.
            int capacity = 3 * (utf8.length + 1);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment ids = arena.allocate(JAVA_INT, capacity);
                int count = llama.asInt(
                        Api.TOKENIZE,
                        pointer,
                        arena.allocateFrom(JAVA_BYTE, utf8),
                        utf8.length,
                        ids,
                        capacity,
                        false,
                        false);
                for (int i = 0; i < count; i++) {
                    tokens.accept(ids.getAtIndex(JAVA_INT, i));
                }
            }
            start = end;
        }
    }

    /** Cuts after a word where it can: no token spans that place, so the ids are those of the whole text. */
    private static int endOfRun(String text, int start) {
        int limit = start + MAX_RUN_CHARS;
        if (limit >= text.length()) {
            return text.length();
        }
        for (int end = limit; end > start; end--) {
            char before = text.charAt(end - 1);
            char after = text.charAt(end);
            if (Character.isLetter(before) && (Character.isWhitespace(after) || "\",.;:)、。，".indexOf(after) >= 0)) {
                return end;
            }
            if (after == ' ' && before > ' ' && !Character.isSpaceChar(before)) {
                return end;
            }
        }
        return Character.isLowSurrogate(text.charAt(limit)) ? limit - 1 : limit;
    }

    Llama llama() {
        return llama;
    }

    MemorySegment pointer() {
        return pointer;
    }

    private OptionalInt known(int id) {
        return id >= 0 && id < size ? OptionalInt.of(id) : OptionalInt.empty();
    }
}
