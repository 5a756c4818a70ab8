package dev.segue.llama;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * A GBNF grammar, and how far one reply has got in it. For one thread at a time, whose stack must be deep enough for
 * the grammar: the library recurses over its rules.
 */
public final class GrammarState implements AutoCloseable {
    private static final long ENTRY_BYTES = Api.TOKEN_DATA.layout().byteSize();
    private static final long LOGIT_OFFSET = Api.TOKEN_DATA.offset("logit");
    private static final long DATA_OFFSET = Api.TOKEN_DATA_ARRAY.offset("data");
    private static final long SIZE_OFFSET = Api.TOKEN_DATA_ARRAY.offset("size");

    private final Llama llama;

    private final Vocabulary vocabulary;
    private final MemorySegment pointer;

    /** The bytes of a character that the tokens so far have begun. */
    private byte[] unfinished = {};

    private GrammarState(Vocabulary vocabulary, MemorySegment pointer) {
        this.llama = vocabulary.llama();
        this.vocabulary = vocabulary;
        this.pointer = pointer;
    }

    /** Empty if {@code gbnf} does not parse, has no rule {@code root}, or recurses on the left. */
    public static Optional<GrammarState> parse(Vocabulary vocabulary, String gbnf) {
        if (gbnf.isEmpty() || gbnf.indexOf('\0') >= 0) {
            return Optional.empty();
        }
        MemorySegment pointer;
        try (Arena arena = Arena.ofConfined()) {
            pointer = vocabulary
                    .llama()
                    .asSegment(
                            Api.SAMPLER_INIT_GRAMMAR,
                            vocabulary.pointer(),
                            arena.allocateFrom(gbnf),
                            arena.allocateFrom("root"));
        }
        if (pointer.address() == 0) {
            return Optional.empty();
        }
        GrammarState grammar = new GrammarState(vocabulary, pointer);
        // b4916 gives a sampler even for a grammar that it rejects: one that forbids nothing. A sound one forbids at
        // least the byte NUL.
        IntStream.Builder nul = IntStream.builder();
        vocabulary.tokenize("\0", nul);
        if (grammar.forbidsAny(IntStream.concat(nul.build(), IntStream.of(vocabulary.endings())))
                || grammar.forbidsAny(IntStream.range(0, vocabulary.size()))) {
            return Optional.of(grammar);
        }
        grammar.close();
        return Optional.empty();
    }

    /** Takes {@code token} as the reply's next, or returns false and changes nothing if the grammar forbids it. */
    public boolean accept(int token) {
        if (!vocabulary.isEnding(token)) {
            // A control token's spelling is not text, though the library would match it as such.
            Optional<byte[]> rest = vocabulary.isSilent(token) ? Optional.empty() : after(vocabulary.bytes(token));
            if (rest.isEmpty() || forbidsAny(IntStream.of(token))) {
                return false;
            }
            llama.run(Api.SAMPLER_ACCEPT, pointer, token);
            unfinished = rest.get();
            return true;
        }
        return unfinished.length == 0 && !forbidsAny(IntStream.of(token));
    }

    /** Forbids those tokens with a logit from {@code low} up to {@code high} that cannot come next. */
    public void mask(Logits logits, float low, float high) {
        int[] tokens = IntStream.range(0, logits.size())
                .filter(token -> logits.get(token) >= low && logits.get(token) <= high)
                .toArray();
        forEachForbidden(tokens, logits::forbid);
    }

    /**
     * The bytes left unfinished after {@code piece}; empty if it holds a NUL or malformed UTF-8. The library lets some
     * of those pass its check, and then throws when it is given them.
     */
    private Optional<byte[]> after(byte[] piece) {
        ByteBuffer bytes = ByteBuffer.allocate(unfinished.length + piece.length);
        bytes.put(unfinished).put(piece).flip();
        CharBuffer text = CharBuffer.allocate(bytes.remaining());
        if (StandardCharsets.UTF_8.newDecoder().decode(bytes, text, false).isError()
                || text.flip().chars().anyMatch(c -> c == 0)) {
            return Optional.empty();
        }
        return Optional.of(Arrays.copyOfRange(bytes.array(), bytes.position(), bytes.limit()));
    }

    private boolean forbidsAny(IntStream tokens) {
        IntStream.Builder forbidden = IntStream.builder();
        forEachForbidden(tokens.toArray(), forbidden);
        return forbidden.build().findAny().isPresent();
    }

    private void forEachForbidden(int[] tokens, IntConsumer action) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment entries = arena.allocate(Api.TOKEN_DATA.layout(), tokens.length);
            for (int i = 0; i < tokens.length; i++) {
                entries.set(JAVA_INT, i * ENTRY_BYTES, tokens[i]);
            }
            MemorySegment array = arena.allocate(Api.TOKEN_DATA_ARRAY.layout());
            array.set(ADDRESS, DATA_OFFSET, entries);
            array.set(JAVA_LONG, SIZE_OFFSET, tokens.length);
            llama.run(Api.SAMPLER_APPLY, pointer, array);
            for (int i = 0; i < tokens.length; i++) {
                if (entries.get(JAVA_FLOAT, i * ENTRY_BYTES + LOGIT_OFFSET) == Float.NEGATIVE_INFINITY) {
                    action.accept(tokens[i]);
                }
            }
        }
    }

    @Override
    public void close() {
        llama.run(Api.SAMPLER_FREE, pointer);
    }
}
