package dev.segue.text.format;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Turns schemas into rules. Recursion is unrolled: a value's rule is made for the depth that is left, and where none
 * is, only scalars remain. Whatever cannot be written is {@link Rule#NEVER}, which removes the optional property, the
 * items or the alternative that holds it.
 */
final class JsonGrammar {
    private record Place(Constraints constraints, int depth) {}

    private record Numbers(NumberRange range, boolean fractions) {}

    private final Grammar grammar;
    private final Effort effort;
    private final ListedValues values;
    private final Alternatives alternatives;
    private final StringGrammar strings;
    private final ContainerGrammar containers;
    private final Map<Place, Rule> known = new HashMap<>();
    private final Map<Numbers, Rule> numbers = new HashMap<>();
    private final List<Constraints> open = new ArrayList<>();
    private final Schema anyString = Schema.parse("{\"type\": \"string\"}");
    private boolean recursive;

    JsonGrammar(Grammar grammar, Effort effort) {
        this.grammar = grammar;
        this.effort = effort;
        this.values = new ListedValues(effort);
        this.alternatives = new Alternatives(effort, values);
        this.strings = new StringGrammar(grammar, effort);
        this.containers = new ContainerGrammar(grammar, this);
    }

    /** The values that match all the schemas and nest at most {@code depth} objects and arrays. */
    Rule value(List<Schema> schemas, int depth) {
        effort.spend(10L + schemas.size());
        List<Rule> rules = new ArrayList<>();
        List<String> literals = new ArrayList<>();
        for (Constraints constraints : alternatives.of(schemas)) {
            values.listedBy(constraints)
                    .ifPresentOrElse(
                            listed -> listed.forEach(value -> literals.add(spell(value))),
                            () -> rules.add(unlisted(new Place(constraints, depth))));
        }
        rules.add(grammar.literals(literals));
        return grammar.anyOf(rules);
    }

    /** The property names that match all the schemas, other than those that are taken. */
    Rule name(List<Schema> schemas, List<String> taken) {
        List<Rule> rules = new ArrayList<>();
        for (Constraints constraints : namesOf(schemas)) {
            Optional<List<JsonNode>> listed = values.listedBy(constraints);
            if (listed.isPresent()) {
                rules.add(grammar.literals(listed.get().stream()
                        .filter(name -> name.isString() && !taken.contains(name.stringValue()))
                        .map(this::spell)
                        .toList()));
            } else if (constraints.types().contains(JsonType.STRING)) {
                rules.add(strings.of(StringShape.of(constraints, effort).except(taken)));
            }
        }
        return grammar.anyOf(rules);
    }

    boolean admitsName(List<Schema> schemas, String name) {
        JsonNode value = SchemaJson.MAPPER.getNodeFactory().stringNode(name);
        return namesOf(schemas).stream().anyMatch(constraints -> values.mayMatch(value, constraints));
    }

    /** A name is a string even where its schema reads like an object's, so properties cannot tell its branches apart. */
    private List<Constraints> namesOf(List<Schema> schemas) {
        return alternatives.of(
                Stream.concat(schemas.stream(), Stream.of(anyString)).toList());
    }

    /** The spellings of the distinct scalars that match all the schemas, if they list every value. */
    Optional<List<String>> listedScalars(List<Schema> schemas) {
        List<String> spellings = new ArrayList<>();
        for (Constraints constraints : alternatives.of(schemas)) {
            Optional<List<JsonNode>> listed = values.listedBy(constraints);
            if (listed.isEmpty() || listed.get().stream().anyMatch(JsonNode::isContainer)) {
                return Optional.empty();
            }
            listed.get().forEach(value -> spellings.add(spell(value)));
        }
        return Optional.of(spellings.stream().distinct().toList());
    }

    /** The constraints on an object that is a list of named properties and no more, if that is what the schemas describe. */
    Optional<Constraints> plainObject(List<Schema> schemas) {
        List<Constraints> ways = alternatives.of(schemas);
        return ways.stream()
                .findFirst()
                .filter(only -> ways.size() == 1 && values.listedBy(only).isEmpty() && !only.writesOtherProperties())
                .filter(only -> Stream.of("propertyNames", "minProperties", "maxProperties")
                        .noneMatch(only::has));
    }

    /**
     * The strings that match all the schemas and do not hold {@code end}, without quotes or escapes, and {@code null} if
     * that matches. Empty unless there are such strings, and no other values.
     */
    Optional<Rule> bareString(List<Schema> schemas, String end) {
        List<Rule> rules = new ArrayList<>();
        for (Constraints constraints : alternatives.of(schemas)) {
            Optional<List<JsonNode>> listed = values.listedBy(constraints);
            if (listed.isPresent()) {
                if (listed.get().stream()
                        .anyMatch(
                                value -> value.isString() ? value.stringValue().contains(end) : !value.isNull())) {
                    return Optional.empty();
                }
                rules.add(grammar.literals(listed.get().stream()
                        .filter(JsonNode::isString)
                        .map(JsonNode::stringValue)
                        .toList()));
            } else if (!EnumSet.of(JsonType.STRING, JsonType.NULL).containsAll(constraints.types())) {
                return Optional.empty();
            } else if (constraints.types().contains(JsonType.STRING)) {
                rules.add(strings.bare(StringShape.of(constraints, effort), end));
            }
        }
        Rule text = grammar.anyOf(rules);
        return Optional.of(admitsNull(schemas) ? grammar.anyOf(List.of(text, Rule.literal("null"))) : text)
                .filter(_ -> text.possible());
    }

    boolean admitsNull(List<Schema> schemas) {
        return alternatives.of(schemas).stream()
                .anyMatch(constraints -> values.listedBy(constraints)
                        .map(listed -> listed.stream().anyMatch(JsonNode::isNull))
                        .orElseGet(() -> constraints.types().contains(JsonType.NULL)));
    }

    /** Whether a schema has been met inside itself, so that less depth would give a smaller grammar. */
    boolean sawRecursion() {
        return recursive;
    }

    /** A schema that describes properties or items but names no type is meant as an object or an array. */
    static Set<JsonType> typesToWrite(Constraints constraints) {
        if (!constraints.has("type")) {
            if (Stream.of("properties", "required").anyMatch(constraints::has)) {
                return EnumSet.of(JsonType.OBJECT);
            }
            if (Stream.of("items", "prefixItems").anyMatch(constraints::has)) {
                return EnumSet.of(JsonType.ARRAY);
            }
        }
        return constraints.types();
    }

    private Rule unlisted(Place place) {
        Rule rule = known.get(place);
        if (rule == null) {
            Constraints constraints = place.constraints();
            effort.spend(100L * constraints.parts().size());
            recursive |= !constraints.parts().isEmpty() && open.contains(constraints);
            open.add(constraints);
            Set<JsonType> types = typesToWrite(constraints);
            rule = grammar.oneOf(
                    types.stream().map(type -> ofType(type, types, place)).toList());
            open.removeLast();
            known.put(place, rule);
        }
        return rule;
    }

    private Rule ofType(JsonType type, Set<JsonType> types, Place place) {
        Constraints constraints = place.constraints();
        return switch (type) {
            case OBJECT -> place.depth() == 0 ? Rule.NEVER : containers.object(constraints, place.depth() - 1);
            case ARRAY -> place.depth() == 0 ? Rule.NEVER : containers.array(constraints, place.depth() - 1);
            case STRING -> strings.of(StringShape.of(constraints, effort));
            case INTEGER, FRACTION ->
                numbers.computeIfAbsent(
                        new Numbers(NumberRange.of(constraints), types.contains(JsonType.FRACTION)),
                        wanted -> NumberGrammar.of(constraints, wanted.fractions(), grammar, effort));
            case BOOLEAN -> grammar.literals(List.of("true", "false"));
            case NULL -> Rule.literal("null");
        };
    }

    private String spell(JsonNode value) {
        String spelling = value.isNumber() ? NumberRange.decimal(value).toPlainString() : SchemaJson.write(value);
        effort.spend(20L + spelling.length());
        return spelling;
    }
}
