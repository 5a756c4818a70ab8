package dev.segue.text.format;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Multiplies out $ref, allOf, anyOf and oneOf, so that a value has only plain alternatives left to match. */
final class Alternatives {
    private static final int MAX_ALTERNATIVES = 1024;
    private static final int MAX_CHAIN = 32;

    /** How far into their properties two objects are compared, to find that no value matches both. */
    private static final int DISCRIMINATOR_DEPTH = 2;

    /** One way to match; {@code choices} says which branch it took of each oneOf. */
    private record Way(List<Schema> parts, Map<Schema, Integer> choices) {}

    private final Effort effort;
    private final ListedValues values;
    private final Map<List<Schema>, List<Constraints>> known = new HashMap<>();

    Alternatives(Effort effort, ListedValues values) {
        this.effort = effort;
        this.values = values;
    }

    /** The ways to match all of some schemas at once. */
    List<Constraints> of(List<Schema> schemas) {
        return known.computeIfAbsent(schemas, _ -> {
            List<Way> ways = waysOfAll(schemas, List.of());
            requireExclusive(ways);
            return ways.stream().map(way -> new Constraints(way.parts())).toList();
        });
    }

    private List<Way> waysOfAll(List<Schema> schemas, List<Schema> chain) {
        List<Way> ways = List.of(new Way(List.of(), Map.of()));
        for (Schema schema : schemas) {
            ways = product(ways, waysOf(schema, chain));
        }
        return ways;
    }

    private List<Way> waysOf(Schema schema, List<Schema> chain) {
        if (chain.contains(schema) || chain.size() > MAX_CHAIN) {
            throw schema.refuse("$ref", ": it leads back to itself, or through more than " + MAX_CHAIN + " schemas");
        }
        if (schema.forbidsAll()) {
            return List.of();
        }
        List<Schema> longer = join(chain, List.of(schema));
        List<Schema> included = join(schema.referent().stream().toList(), schema.children("allOf"));
        List<Way> ways = product(waysOfAll(included, longer), List.of(new Way(List.of(schema), Map.of())));
        for (String keyword : List.of("anyOf", "oneOf")) {
            List<Schema> branches = schema.children(keyword);
            List<Way> either = new ArrayList<>();
            for (int index = 0; index < branches.size(); index++) {
                Way choice = new Way(List.of(), keyword.equals("oneOf") ? Map.of(schema, index) : Map.of());
                either.addAll(product(List.of(choice), waysOf(branches.get(index), longer)));
            }
            ways = schema.get(keyword).isArray() ? product(ways, either) : ways;
        }
        return ways;
    }

    private List<Way> product(List<Way> left, List<Way> right) {
        if ((long) left.size() * right.size() > MAX_ALTERNATIVES) {
            throw SchemaException.unenforceable(
                    "its \"anyOf\" and \"oneOf\" give one value more than " + MAX_ALTERNATIVES + " alternatives");
        }
        List<Way> ways = new ArrayList<>();
        for (Way a : left) {
            for (Way b : right) {
                effort.spend(20L + 5L * (a.parts().size() + b.parts().size()));
                Map<Schema, Integer> choices = new LinkedHashMap<>(a.choices());
                if (b.choices().entrySet().stream()
                        .allMatch(each -> choices.computeIfAbsent(each.getKey(), _ -> each.getValue())
                                .equals(each.getValue()))) {
                    ways.add(new Way(join(a.parts(), b.parts()), choices));
                }
            }
        }
        return ways;
    }

    /** A grammar can only say "any of", which means "one of" when nothing written for one branch matches another. */
    private void requireExclusive(List<Way> ways) {
        for (Way written : ways) {
            written.choices().forEach((schema, branch) -> {
                for (Way other : ways) {
                    effort.spend(1);
                    if (!other.choices().getOrDefault(schema, branch).equals(branch)
                            && !excludes(written, other, DISCRIMINATOR_DEPTH)) {
                        throw schema.refuse("oneOf", " when one value may match two of its branches; use anyOf");
                    }
                }
            });
        }
    }

    /** Whether it is certain that nothing written for one way matches the other. */
    private boolean excludes(Way writtenWay, Way otherWay, int depth) {
        effort.spend(20);
        Constraints written = new Constraints(writtenWay.parts());
        Constraints other = new Constraints(otherWay.parts());
        Set<JsonType> shared = written.types();
        shared.retainAll(other.types());
        if (shared.isEmpty()) {
            return true;
        }
        Optional<List<JsonNode>> listed = values.listedBy(written);
        if (listed.isPresent()) {
            return listed.get().stream().noneMatch(value -> values.mayMatch(value, other));
        }
        listed = values.listedBy(other);
        if (listed.isPresent()) {
            return listed.get().stream().noneMatch(value -> values.mayMatch(value, written));
        }
        // Branches that describe properties are written as objects even if they do not say so.
        if (depth == 0 || !JsonGrammar.typesToWrite(written).equals(Set.of(JsonType.OBJECT))) {
            return false;
        }
        if (!written.writesOtherProperties()
                && !Set.copyOf(written.propertyNames()).containsAll(other.required())) {
            return true;
        }
        return written.required().stream().anyMatch(name -> {
            List<Way> others = waysOfAll(other.property(name), List.of());
            return waysOfAll(written.property(name), List.of()).stream()
                    .allMatch(a -> others.stream().allMatch(b -> excludes(a, b, depth - 1)));
        });
    }

    private static List<Schema> join(List<Schema> a, List<Schema> b) {
        return Stream.concat(a.stream(), b.stream()).distinct().toList();
    }
}
