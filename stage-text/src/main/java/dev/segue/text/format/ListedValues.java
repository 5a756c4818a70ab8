package dev.segue.text.format;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Works out which of the values that enum and const list also meet the constraints beside them. */
final class ListedValues {
    private static final List<String> STRUCTURAL = List.of(
            "properties",
            "required",
            "additionalProperties",
            "propertyNames",
            "minProperties",
            "maxProperties",
            "items",
            "prefixItems",
            "minItems",
            "maxItems",
            "uniqueItems");

    private final Effort effort;
    private final Map<Constraints, Optional<List<JsonNode>>> known = new HashMap<>();
    private final Map<Constraints, StringShape> shapes = new HashMap<>();

    ListedValues(Effort effort) {
        this.effort = effort;
    }

    /** All the values that match, if the constraints list them. */
    Optional<List<JsonNode>> listedBy(Constraints constraints) {
        return known.computeIfAbsent(constraints, _ -> {
            List<List<JsonNode>> lists = lists(constraints);
            if (lists.isEmpty()) {
                return Optional.empty();
            }
            List<List<JsonNode>> others = lists.subList(1, lists.size());
            List<JsonNode> values = lists.getFirst().stream()
                    .filter(value -> isIn(value, others) && meetsOwnKeywords(value, constraints))
                    .toList();
            if (values.stream().anyMatch(JsonNode::isContainer)) {
                for (String keyword : STRUCTURAL) {
                    if (constraints.has(keyword)) {
                        throw constraints.refuse(keyword, " beside an enum or const of objects or arrays");
                    }
                }
            }
            return Optional.of(values);
        });
    }

    /** Exact for a scalar. What is inside an object or array is taken to match. */
    boolean mayMatch(JsonNode value, Constraints constraints) {
        return isIn(value, lists(constraints)) && meetsOwnKeywords(value, constraints);
    }

    private boolean isIn(JsonNode value, List<List<JsonNode>> lists) {
        lists.forEach(list -> effort.spend(list.size()));
        return lists.stream()
                .allMatch(list -> list.stream().anyMatch(each -> each.equals(ListedValues::compare, value)));
    }

    private boolean meetsOwnKeywords(JsonNode value, Constraints constraints) {
        effort.spend(20L * constraints.parts().size());
        JsonType type = JsonType.of(value);
        return constraints.types().contains(type)
                && switch (type) {
                    case STRING ->
                        shapes.computeIfAbsent(constraints, _ -> StringShape.of(constraints, effort))
                                .admits(value.stringValue(), effort);
                    case INTEGER, FRACTION -> NumberRange.of(constraints).admits(NumberRange.decimal(value));
                    default -> true;
                };
    }

    private static List<List<JsonNode>> lists(Constraints constraints) {
        Stream<List<JsonNode>> constants = constraints.parts().stream()
                .map(part -> part.get("const"))
                .filter(value -> !value.isMissingNode())
                .map(List::of);
        Stream<List<JsonNode>> enums =
                constraints.all("enum", JsonNode::isArray, "an array").map(list -> new ArrayList<>(list.values()));
        return Stream.concat(constants, enums).toList();
    }

    /** To JSON Schema, 1 and 1.0 are the same value. */
    private static int compare(JsonNode a, JsonNode b) {
        if (a.isNumber() && b.isNumber()) {
            return a.decimalValue().compareTo(b.decimalValue());
        }
        return a.equals(b) ? 0 : 1;
    }
}
