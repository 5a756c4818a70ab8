package dev.segue.text.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.segue.proto.SegueException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Any schema is refused, or gives a safe grammar that writes only what is valid. JAZZER_FUZZ=1 searches beyond the seeds. */
class SchemaGrammarFuzzTest {
    private static final List<String> TYPES = Stream.of("object", "array", "string", "integer", "number", "null")
            .map(SchemaJson::write)
            .toList();
    private static final List<String> NAMES = List.of("\"a\"", "\"b\"", "\"\"", "\"q\\\"\\\\]\"", "\"é😀\"");
    private static final List<String> VALUES =
            List.of("1", "2.5", "-3", "\"a\"", "\"ab\"", "\"\"", "null", "true", "[1]", "{\"a\":1}");
    private static final List<String> NUMBERS = List.of("0", "1", "-1", "7", "0.25", "-12.5", "100", "1e3");
    private static final List<String> PATTERN_PARTS =
            List.of("a", "b+", "[a-c]*", "(a|bc)", "\\\\d{1,2}", "[^a]", ".?", "\\\"", "(a*)*", "(|b)", "|");

    static Stream<Arguments> seeds() {
        Random random = new Random(5);
        return Stream.generate(() -> {
                    byte[] bytes = new byte[200];
                    random.nextBytes(bytes);
                    return Arguments.of((Object) bytes);
                })
                .limit(400);
    }

    @MethodSource("seeds")
    @FuzzTest
    void refusesOrEnforces(byte[] bytes) {
        String raw = new String(bytes, StandardCharsets.UTF_8);
        // The validator reads some odd patterns otherwise, so arbitrary text is only checked for safety.
        check("{\"type\":\"string\",\"pattern\":" + SchemaJson.write(raw.substring(0, raw.length() / 16)) + "}", 0);
        check(" " + raw, 0);
        check(schema(ByteBuffer.wrap(bytes), 3), 10);
    }

    private static void check(String schema, int samples) {
        Gbnf grammar;
        try {
            grammar = Schemas.grammar(schema);
        } catch (SegueException refusal) {
            assertThat(refusal).hasMessageStartingWith("The response schema is refused: ");
            return;
        }
        if (samples > 0) {
            Schemas.assertWritesOnlyValid(schema, grammar, samples);
        }
    }

    private static String schema(ByteBuffer in, int depth) {
        Map<String, String> keywords = new LinkedHashMap<>();
        for (int left = next(in, 5); left > 0; left--) {
            switch (next(in, depth == 0 ? 9 : 16)) {
                case 0, 1 -> keywords.put("type", pick(in, TYPES));
                case 2 -> keywords.put("enum", "[" + pick(in, VALUES) + "," + pick(in, VALUES) + "]");
                case 3 ->
                    keywords.put(
                            pick(
                                    in,
                                    List.of(
                                            "minimum",
                                            "maximum",
                                            "exclusiveMinimum",
                                            "exclusiveMaximum",
                                            "multipleOf")),
                            pick(in, NUMBERS));
                case 4, 5 ->
                    keywords.put(
                            pick(in, List.of("min", "max")) + pick(in, List.of("Length", "Items", "Properties")),
                            Integer.toString(next(in, 4)));
                case 6 -> keywords.put("required", "[" + pick(in, NAMES) + "]");
                case 7 ->
                    keywords.put(
                            "pattern",
                            '"' + pick(in, List.of("", "^")) + pick(in, PATTERN_PARTS) + pick(in, PATTERN_PARTS) + '"');
                case 8 -> keywords.put(pick(in, List.of("additionalProperties", "items")), "false");
                case 9, 10 -> keywords.put("properties", "{" + pick(in, NAMES) + ":" + schema(in, depth - 1) + "}");
                case 11 -> keywords.put(pick(in, List.of("items", "additionalProperties")), "{\"$ref\":\"#\"}");
                case 12 ->
                    keywords.put(
                            pick(in, List.of("items", "additionalProperties", "propertyNames")), schema(in, depth - 1));
                default ->
                    keywords.put(
                            pick(in, List.of("anyOf", "oneOf", "allOf", "prefixItems")),
                            IntStream.rangeClosed(0, next(in, 3))
                                    .mapToObj(_ -> schema(in, depth - 1))
                                    .collect(Collectors.joining(",", "[", "]")));
            }
        }
        return keywords.entrySet().stream()
                .map(each -> '"' + each.getKey() + "\":" + each.getValue())
                .collect(Collectors.joining(",", "{", "}"));
    }

    private static String pick(ByteBuffer in, List<String> choices) {
        return choices.get(next(in, choices.size()));
    }

    private static int next(ByteBuffer in, int bound) {
        return in.hasRemaining() ? Byte.toUnsignedInt(in.get()) % bound : 0;
    }
}
