package dev.segue.text.format;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Shows a schema as the outline of a value, such as {@code {"city": string, "days": optional integer}}. That takes a third of
 * the schema's tokens, and a small model copies it better. The grammar enforces what the outline leaves out.
 */
final class SchemaSketch {
    /** Each use of a definition repeats it, so this bounds what a short schema can grow into. */
    private static final int MAX_EXPANSIONS = 64;

    private static final int MAX_DEPTH = 32;

    private static final Pattern PLAIN = Pattern.compile("[\\p{L}\\p{N}_. -]+");

    private final JsonNode root;
    private final List<String> open = new ArrayList<>(List.of("#"));
    private int expansions;

    private SchemaSketch(JsonNode root) {
        this.root = root;
    }

    static String of(String schema) {
        try {
            JsonNode root = SchemaJson.parse(schema);
            return new SchemaSketch(root).sketch(root, 0);
        } catch (SchemaException e) {
            return schema; // ReplyShape refuses it, and says why.
        }
    }

    private String sketch(JsonNode schema, int depth) {
        if (depth > MAX_DEPTH) {
            return "...";
        }
        if (schema.has("const")) {
            return SchemaJson.write(schema.path("const"));
        }
        if (schema.has("enum")) {
            return choices(schema.path("enum"));
        }
        if (schema.has("$ref")) {
            return referent(schema.path("$ref").stringValue(""), depth);
        }
        if (schema.has("properties")) {
            return object(schema, depth);
        }
        for (String keyword : List.of("anyOf", "oneOf", "allOf")) {
            if (schema.has(keyword)) {
                return schema.path(keyword)
                        .valueStream()
                        .map(each -> sketch(each, depth + 1))
                        .collect(Collectors.joining(keyword.equals("allOf") ? " and " : " or "));
            }
        }
        if (schema.path("items").isObject()) {
            return "[" + sketch(schema.path("items"), depth + 1) + ", ...]";
        }
        JsonNode type = schema.has("format") ? schema.path("format") : schema.path("type");
        return type.isArray() ? either(type.valueStream().map(each -> each.stringValue(""))) : type.stringValue("any");
    }

    /** A small model copies the first quoted string, whichever was asked for. So plain words are listed bare. */
    private static String choices(JsonNode values) {
        List<String> words =
                values.valueStream().map(each -> each.stringValue("")).toList();
        return words.size() > 1 && words.stream().allMatch(PLAIN.asMatchPredicate())
                ? "string (one of " + String.join(", ", words) + ")"
                : either(values.valueStream().map(SchemaJson::write));
    }

    private String object(JsonNode schema, int depth) {
        var required = schema.path("required")
                .valueStream()
                .map(name -> name.stringValue(""))
                .collect(Collectors.toSet());
        return schema.path("properties")
                .propertyStream()
                .map(property -> {
                    String description = property.getValue().path("description").stringValue("");
                    return SchemaJson.write(property.getKey())
                            + (required.contains(property.getKey()) ? ": " : ": optional ")
                            + sketch(property.getValue(), depth + 1)
                            + (description.isBlank() ? "" : " (" + description.strip() + ")");
                })
                .collect(Collectors.joining(", ", "{", "}"));
    }

    private String referent(String ref, int depth) {
        if (open.contains(ref) || !ref.startsWith("#/") || ++expansions > MAX_EXPANSIONS) {
            return ref.equals("#") ? "the same again" : ref.substring(ref.lastIndexOf('/') + 1);
        }
        open.add(ref);
        String sketch = sketch(root.at(ref.substring(1)), depth + 1);
        open.removeLast();
        return sketch;
    }

    private static String either(Stream<String> choices) {
        return choices.collect(Collectors.joining(" or "));
    }
}
