package dev.segue.text.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.segue.proto.SegueException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

class SchemaGrammarTest {
    @TestFactory
    Stream<DynamicTest> enforcesOrRefuses() throws IOException {
        try (InputStream cases = getClass().getResourceAsStream("/schemas.json")) {
            return SchemaJson.MAPPER
                    .readTree(cases)
                    .propertyStream()
                    .map(each -> DynamicTest.dynamicTest(each.getKey(), () -> check(each.getValue())));
        }
    }

    private static void check(JsonNode example) {
        String schema = SchemaJson.write(example.path("schema"));
        if (example.has("refused")) {
            assertRefused(schema, example.path("refused").stringValue());
            return;
        }
        Gbnf grammar = Schemas.grammar(schema);
        assertThat(example.path("writes").valueStream().map(SchemaJson::write))
                .isNotEmpty()
                .allMatch(grammar::matches);
        assertThat(example.path("never").valueStream().map(SchemaJson::write)).noneMatch(grammar::matches);
        if (!example.has("dialect")) {
            Schemas.assertWritesOnlyValid(schema, grammar, 100);
        }
    }

    @Test
    void numberRangesAreExact() {
        Random random = new Random(7);
        for (int round = 0; round < 30; round++) {
            BigDecimal low = BigDecimal.valueOf(random.nextInt(-150, 100), 1);
            BigDecimal high = low.add(BigDecimal.valueOf(random.nextInt(11, 150), 1));
            Gbnf numbers = Schemas.grammar(
                    "{\"type\":\"number\",\"exclusiveMinimum\":%s,\"maximum\":%s}".formatted(low, high));
            Gbnf integers = Schemas.grammar(
                    "{\"type\":\"integer\",\"minimum\":%s,\"exclusiveMaximum\":%s}".formatted(low, high));
            for (int tenths = -160; tenths <= 260; tenths++) {
                BigDecimal value = BigDecimal.valueOf(tenths, 1);
                assertThat(numbers.matches(value.toPlainString()))
                        .isEqualTo(value.compareTo(low) > 0 && value.compareTo(high) <= 0);
                assertThat(integers.matches(value.stripTrailingZeros().toPlainString()))
                        .isEqualTo(tenths % 10 == 0 && value.compareTo(low) >= 0 && value.compareTo(high) < 0);
            }
        }
    }

    @Test
    void aLongLengthIsExact() {
        Gbnf grammar = Schemas.grammar("{\"type\":\"string\",\"minLength\":3,\"maxLength\":2083}");
        assertThat(IntStream.of(2, 3, 258, 259, 1000, 2083, 2084)
                        .filter(length -> grammar.matches('"' + "é".repeat(length) + '"')))
                .containsExactly(3, 258, 259, 1000, 2083);
    }

    @Test
    void whitespaceCannotRunOn() {
        Gbnf grammar = Schemas.grammar("{\"type\":\"object\"}");
        assertThat(grammar.matches(" { \"a\": [1, 2] }")).isTrue();
        assertThat(Stream.of("  {}", "{  \"a\":1}", "{\n\"a\":1}", "{} ", "{\"a\":\"\n\"}", "{\"a\":\"\\ud800\"}"))
                .noneMatch(grammar::matches);
    }

    @Test
    void recursionThatReadsManyWaysIsKeptShallow() {
        String branch = """
                {"type":"object","properties":{"of":{"$ref":"#"},"op":{"const":"%s"}},"required":["of","op"]}""";
        Gbnf grammar = Schemas.grammar(
                "{\"anyOf\":[{\"type\":\"null\"}," + branch.formatted("a") + "," + branch.formatted("b") + "]}");
        assertThat(grammar.matches("{\"of\":".repeat(4) + "null" + ",\"op\":\"a\"}".repeat(4)))
                .isTrue();
        assertThat(grammar.matches("{\"of\":".repeat(12) + "null" + ",\"op\":\"a\"}".repeat(12)))
                .isFalse();
    }

    @Test
    void whatWouldExplodeIsRefused() {
        String growing = IntStream.range(0, 15)
                .mapToObj(i -> "\"d%d\":{\"allOf\":[%s{}]}"
                        .formatted(i, ("{\"$ref\":\"#/$defs/d" + (i + 1) + "\"},").repeat(5)))
                .collect(Collectors.joining(","));
        assertRefused("{\"$ref\":\"#/$defs/d0\",\"$defs\":{" + growing + ",\"d15\":{}}}", "too complex");
        assertRefused("{\"items\":".repeat(500) + "{}" + "}".repeat(500), "not valid JSON");
        assertRefused("{\"minimum\":1e999999}", "out of range");
        assertRefused("{} {}", "not valid JSON");
    }

    private static void assertRefused(String schema, String words) {
        assertThatExceptionOfType(SegueException.class)
                .isThrownBy(() -> Schemas.grammar(schema))
                .withMessageContaining(words)
                .satisfies(e -> assertThat(e.failure().getParam()).isEqualTo("response_format"));
    }
}
