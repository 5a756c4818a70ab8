package dev.segue.text.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * Writes objects and arrays on one line, with at most one space in any gap: given line breaks and indentation, a small
 * model writes them until its tokens run out. Properties come in the schema's order.
 */
final class ContainerGrammar {
    /** llama.cpp recurses once for each optional member that may come next. */
    private static final int MAX_MEMBERS = 512;

    private record Member(Rule rule, boolean required) {}

    private final Grammar grammar;
    private final JsonGrammar json;
    private final Rule space;
    private final Rule comma;
    private final Rule colon;

    ContainerGrammar(Grammar grammar, JsonGrammar json) {
        this.grammar = grammar;
        this.json = json;
        this.space = grammar.spacing(" ", 1);
        this.comma = grammar.sequence(Rule.literal(","), space);
        this.colon = grammar.sequence(Rule.literal(":"), space);
    }

    /** An object whose values may nest {@code depth} more. */
    Rule object(Constraints constraints, int depth) {
        List<String> names = constraints.propertyNames();
        if (names.size() > MAX_MEMBERS) {
            throw SchemaException.unenforceable("an object has more than " + MAX_MEMBERS + " \"properties\"");
        }
        Set<String> required = constraints.required();
        List<Schema> nameSchemas = constraints.children("propertyNames");
        List<Member> members = new ArrayList<>();
        for (String name : names) {
            Rule key = json.admitsName(nameSchemas, name) ? Rule.literal(SchemaJson.write(name)) : Rule.NEVER;
            Rule member = grammar.sequence(key, colon, json.value(constraints.property(name), depth));
            members.add(new Member(member, required.contains(name)));
        }

        // Other properties may repeat a name, so only the first of them is sure to count.
        int min = constraints.atLeast("minProperties");
        if (min > Math.max(1, required.size())) {
            throw constraints.refuse("minProperties", " above 1 or the number of required properties");
        }
        int max = constraints.atMost("maxProperties");
        if (max < names.size()) {
            throw constraints.refuse("maxProperties", " below the number of listed properties");
        }
        if (constraints.writesOtherProperties()) {
            Rule other = grammar.sequence(
                    json.name(nameSchemas, names),
                    colon,
                    json.value(constraints.children("additionalProperties"), depth));
            members.add(new Member(list(other, 1, less(max, names.size())), false));
        }
        return enclose("{", subset(members), required.isEmpty() && min == 0, "}");
    }

    /** An array whose items may nest {@code depth} more. */
    Rule array(Constraints constraints, int depth) {
        int min = constraints.atLeast("minItems");
        int max = constraints.atMost("maxItems");
        if (min > max) {
            return Rule.NEVER;
        }
        if (max > 1
                && constraints
                        .all("uniqueItems", JsonNode::isBoolean, "true or false")
                        .anyMatch(JsonNode::booleanValue)) {
            return enclose("[", uniqueItems(constraints, min, max), min == 0, "]");
        }
        int tuple = Math.min(constraints.tupleLength(), max);
        if (tuple > MAX_MEMBERS) {
            throw SchemaException.unenforceable("an array has more than " + MAX_MEMBERS + " \"prefixItems\"");
        }
        // Built from the back: `items` is what may stand from an index on, given that something does.
        Rule items = list(json.value(constraints.item(tuple), depth), Math.max(1, min - tuple), less(max, tuple));
        for (int index = tuple - 1; index >= 0; index--) {
            Rule rest = grammar.sequence(comma, items);
            items = grammar.sequence(
                    json.value(constraints.item(index), depth), index + 1 < min ? rest : grammar.optional(rest));
        }
        return enclose("[", items, min == 0, "]");
    }

    /** A set drawn from an enum is unique if it is written in the enum's order. */
    private Rule uniqueItems(Constraints constraints, int min, int max) {
        List<String> values = json.listedScalars(constraints.item(0))
                .filter(listed -> constraints.tupleLength() == 0 && min <= 1)
                .filter(listed -> listed.size() <= Math.min(max, MAX_MEMBERS))
                .orElseThrow(() -> constraints.refuse("uniqueItems", " except for any number of items from an enum"));
        return subset(values.stream()
                .map(value -> new Member(Rule.literal(value), false))
                .toList());
    }

    /** One or more of the members, in order, with all the required ones among them. */
    private Rule subset(List<Member> members) {
        Rule some = Rule.NEVER;
        boolean mayEnd = true;
        for (Member member : members.reversed()) {
            Rule rest = grammar.sequence(comma, some);
            Rule withThis = grammar.sequence(member.rule(), mayEnd ? grammar.optional(rest) : rest);
            some = member.required() ? withThis : grammar.oneOf(withThis, some);
            mayEnd &= !member.required();
        }
        return some;
    }

    private Rule list(Rule item, int min, int max) {
        return grammar.sequence(item, grammar.repeat(grammar.sequence(comma, item), min - 1, less(max, 1)));
    }

    private Rule enclose(String open, Rule content, boolean mayBeEmpty, String close) {
        Rule spaced = grammar.sequence(space, content, space);
        return grammar.sequence(
                Rule.literal(open), mayBeEmpty ? grammar.optional(spaced) : spaced, Rule.literal(close));
    }

    private static int less(int max, int used) {
        return max == Grammar.UNBOUNDED ? max : Math.min(max - used, Constraints.MAX_COUNT);
    }
}
