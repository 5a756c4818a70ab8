package dev.segue.text.format;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** One place in a JSON Schema document. There is one instance for each place, so identity is equality. */
final class Schema {
    /** Constraints that no grammar here enforces. Any other unknown keyword is an annotation, as the standard says. */
    private static final List<String> REFUSED = List.of(
            "if",
            "contains",
            "dependencies",
            "dependentRequired",
            "dependentSchemas",
            "patternProperties",
            "unevaluatedItems",
            "unevaluatedProperties",
            "$dynamicRef",
            "$recursiveRef");

    private final JsonNode node;
    private final String path;
    private final JsonNode root;
    private final Map<JsonNode, Schema> places;

    private Schema(JsonNode node, String path, JsonNode root, Map<JsonNode, Schema> places) {
        this.node = node;
        this.path = path;
        this.root = root;
        this.places = places;
        if (!node.isObject() && !node.isBoolean()) {
            throw SchemaException.malformed(path + " must be an object");
        }
        for (String keyword : REFUSED) {
            if (node.has(keyword)) {
                throw refuse(keyword, "");
            }
        }
        if (node.has("not") && !forbidsAll()) {
            throw refuse("not", "");
        }
    }

    static Schema parse(String text) {
        JsonNode root = SchemaJson.parse(text);
        Schema schema = new Schema(root, "#", root, new IdentityHashMap<>());
        schema.places.put(root, schema);
        return schema;
    }

    /** True of {@code false}, and of {@code {"not": {}}}, which is how Zod writes it. */
    boolean forbidsAll() {
        JsonNode not = node.path("not");
        return (node.isBoolean() && !node.booleanValue()) || (not.isObject() && not.isEmpty());
    }

    /** A keyword's value, or a missing node. */
    JsonNode get(String keyword) {
        return node.path(keyword);
    }

    /** A keyword's value, which must be of the expected kind. Null counts as absent. */
    Optional<JsonNode> get(String keyword, Predicate<JsonNode> valid, String expected) {
        if (!node.hasNonNull(keyword)) {
            return Optional.empty();
        }
        if (!valid.test(get(keyword))) {
            throw malformed(keyword, expected);
        }
        return Optional.of(get(keyword));
    }

    Optional<Schema> child(String keyword) {
        return node.hasNonNull(keyword) ? Optional.of(at(get(keyword), path + "/" + keyword)) : Optional.empty();
    }

    List<Schema> children(String keyword) {
        List<Schema> children = new ArrayList<>();
        get(keyword, JsonNode::isArray, "an array")
                .ifPresent(array ->
                        array.forEach(each -> children.add(at(each, path + "/" + keyword + "/" + children.size()))));
        return children;
    }

    Optional<Schema> property(String name) {
        return get("properties").optional(name).map(each -> at(each, path + "/properties/" + name));
    }

    /** What {@code $ref} points to. Nothing is ever fetched. */
    Optional<Schema> referent() {
        return get("$ref", JsonNode::isString, "a string").map(ref -> {
            String target = ref.stringValue();
            if (!target.equals("#") && !target.startsWith("#/")) {
                throw refuse("$ref", " unless it points into this schema, as \"#/$defs/Name\" does");
            }
            JsonNode found;
            try {
                found = root.at(URLDecoder.decode(target.substring(1).replace("+", "%2B"), StandardCharsets.UTF_8));
            } catch (IllegalArgumentException e) {
                throw malformed("$ref", "a JSON pointer");
            }
            if (found.isMissingNode()) {
                throw malformed("$ref", "a place in the schema, but there is no " + target);
            }
            return at(found, target);
        });
    }

    Set<JsonType> types() {
        if (!node.hasNonNull("type")) {
            return EnumSet.allOf(JsonType.class);
        }
        Set<JsonType> types = EnumSet.noneOf(JsonType.class);
        for (JsonNode name : get("type").isArray() ? get("type") : List.of(get("type"))) {
            Set<JsonType> named = JsonType.named(name.stringValue(""));
            if (named.isEmpty()) {
                throw malformed("type", "object, array, string, integer, number, boolean or null");
            }
            types.addAll(named);
        }
        if (get("nullable").booleanValue(false)) {
            types.add(JsonType.NULL); // OpenAPI's spelling of a type list.
        }
        return types;
    }

    SchemaException refuse(String keyword, String condition) {
        return SchemaException.unenforceable("\"" + keyword + "\" at " + path + " cannot be enforced" + condition);
    }

    private SchemaException malformed(String keyword, String expected) {
        return SchemaException.malformed("\"" + keyword + "\" at " + path + " must be " + expected);
    }

    private Schema at(JsonNode place, String placePath) {
        return places.computeIfAbsent(place, _ -> new Schema(place, placePath, root, places));
    }
}
