package dev.segue.text.format;

import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads and writes the JSON of schemas and calls, keeping decimals exact. */
final class SchemaJson {
    /** Walks over a schema recurse once for each level. */
    private static final int MAX_NESTING = 128;

    static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_NESTING)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private SchemaJson() {}

    static JsonNode parse(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JacksonException e) {
            throw SchemaException.malformed("it is not valid JSON: " + e.getOriginalMessage());
        } catch (NumberFormatException e) {
            throw SchemaException.malformed("it holds a number that is out of range");
        }
    }

    /** Compact JSON in which half a surrogate pair, which no token could spell, is an escape. */
    static String write(Object value) {
        StringBuilder text = new StringBuilder();
        MAPPER.writeValueAsString(value)
                .codePoints()
                .forEach(point -> text.append(
                        CharSet.TEXT.contains(point) ? Character.toString(point) : "\\u" + Integer.toHexString(point)));
        return text.toString();
    }
}
