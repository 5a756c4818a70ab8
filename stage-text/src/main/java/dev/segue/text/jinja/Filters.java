package dev.segue.text.jinja;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** Jinja's filters and tests. */
final class Filters {
    private Filters() {}

    static Object apply(String name, Object value, Arguments arguments) {
        return switch (name) {
            case "safe" -> value;
            case "string" -> Values.text(value);
            case "trim" -> Methods.call(Values.text(value), "strip", arguments);
            case "lower", "upper", "capitalize", "title", "replace" ->
                Methods.call(Values.text(value), name, arguments);
            case "tojson" -> {
                String json = Notation.json(arguments).write(value);
                yield arguments.flag(0, "ensure_ascii") ? Notation.inAscii(json) : json;
            }
            case "default", "d" ->
                value == Absent.UNDEFINED || (arguments.flag(1, "boolean") && !Values.isTrue(value))
                        ? arguments.get(0, "default_value", "")
                        : value;
            case "int" -> number(value).<Object>map(Double::longValue).orElse(arguments.get(0, "default", 0L));
            case "float" -> number(value).<Object>map(same -> same).orElse(arguments.get(0, "default", 0.0));
            case "abs" -> Operators.apply(Operators.compare(value, 0L) < 0 ? "-" : "+", 0L, value);
            case "indent" -> indent(Values.text(value), arguments);
            case "length", "count" ->
                (long)
                        (value instanceof String text
                                ? text.codePointCount(0, text.length())
                                : Values.items(value).size());
            case "reverse" -> Values.slice(value, List.of(Absent.NONE, Absent.NONE, -1L));
            case "items" -> value == Absent.UNDEFINED ? Values.items(value) : Methods.call(value, name, arguments);
            case "dictsort" -> sorted(apply("items", value, arguments), 0L);
            case "sort" -> {
                List<Object> sorted = sorted(value, arguments.get(2, "attribute", Absent.NONE));
                yield arguments.flag(0, "reverse") ? Values.items(sorted.reversed()) : sorted;
            }
            default -> ofItems(name, value == Absent.NONE ? new ArrayList<>() : Values.items(value), arguments);
        };
    }

    private static Object ofItems(String name, List<Object> items, Arguments arguments) {
        return switch (name) {
            case "list" -> items;
            case "first" -> Values.item(items, 0L);
            case "last" -> Values.item(items, -1L);
            case "min" -> Values.item(sorted(items, Absent.NONE), 0L);
            case "max" -> Values.item(sorted(items, Absent.NONE), -1L);
            case "sum" -> items.stream().reduce(0L, (sum, item) -> Operators.apply("+", sum, item));
            case "unique" -> Values.items(items.stream().distinct().toList());
            case "join" -> {
                items.replaceAll(item -> attribute(item, arguments.get(1, "attribute", Absent.NONE)));
                yield Values.join(items, Values.text(arguments.get(0, "d", "")));
            }
            case "map" -> {
                items.replaceAll(item -> arguments.positional().isEmpty()
                        ? attribute(item, Values.item(arguments.named(), "attribute"))
                        : apply(arguments.text(0), item, arguments.from(1)));
                yield items;
            }
            case "select", "reject", "selectattr", "rejectattr" -> {
                Object path = name.endsWith("attr") ? arguments.get(0) : Absent.NONE;
                Arguments test = arguments.from(name.endsWith("attr") ? 1 : 0);
                items.removeIf(item -> passes(attribute(item, path), test) == name.startsWith("reject"));
                yield items;
            }
            default -> throw new TemplateException("the filter '" + name + "' is unknown");
        };
    }

    static boolean test(String name, Object value, Arguments arguments) {
        return switch (name) {
            case "defined" -> value != Absent.UNDEFINED;
            case "undefined" -> value == Absent.UNDEFINED;
            case "none" -> value == Absent.NONE;
            case "true" -> value.equals(true);
            case "false" -> value.equals(false);
            case "boolean" -> value instanceof Boolean;
            case "string" -> value instanceof String;
            case "number" -> Operators.isNumeric(value);
            case "integer" -> value instanceof Long;
            case "float" -> value instanceof Number && !(value instanceof Long);
            case "mapping" -> value instanceof Map;
            case "callable" -> value instanceof Arguments.Callee;
            case "iterable", "sequence" ->
                value instanceof String || value instanceof List || value instanceof Map || value == Absent.UNDEFINED;
            case "odd" -> Values.integer(value) % 2 != 0;
            case "even" -> Values.integer(value) % 2 == 0;
            case "divisibleby" -> Values.integer(value) % Values.integer(arguments.get(0)) == 0;
            case "sameas" -> value.equals(arguments.get(0));
            default -> Operators.holds(symbol(name), value, arguments.get(0, "other", Absent.UNDEFINED));
        };
    }

    private static String symbol(String test) {
        return switch (test) {
            case "eq", "equalto" -> "==";
            case "ne" -> "!=";
            case "lt", "lessthan" -> "<";
            case "le" -> "<=";
            case "gt", "greaterthan" -> ">";
            case "ge" -> ">=";
            default -> test;
        };
    }

    /** {@code test} is a test's name and its arguments, or nothing for plain truth. */
    private static boolean passes(Object value, Arguments test) {
        return test.positional().isEmpty() ? Values.isTrue(value) : test(test.text(0), value, test.from(1));
    }

    /** {@code path} is names with dots between them, an index, or none for the item itself. */
    private static Object attribute(Object item, Object path) {
        if (path instanceof String names) {
            return Stream.<Object>of((Object[]) names.split("\\.")).reduce(item, Values::item);
        }
        return path == Absent.NONE ? item : Values.item(item, path);
    }

    private static List<Object> sorted(Object value, Object path) {
        List<Object> items = Values.items(value);
        items.sort(Comparator.comparing(
                item -> attribute(item, path) instanceof String text
                        ? text.toLowerCase(Locale.ROOT)
                        : attribute(item, path),
                Operators::compare));
        return items;
    }

    private static Optional<Double> number(Object value) {
        return Operators.isNumeric(value)
                ? Optional.of(Operators.number(value).doubleValue())
                : Optional.of(Values.text(value).strip())
                        .filter(text -> text.matches("[-+]?\\d+(\\.\\d*)?"))
                        .map(Double::valueOf);
    }

    private static String indent(String text, Arguments arguments) {
        Object width = arguments.get(0, "width", 4L);
        String margin = width instanceof String given ? given : " ".repeat(Values.integer(width));
        return (arguments.flag(1, "first") ? margin : "")
                + text.replaceAll(
                        arguments.flag(2, "blank") ? "\n" : "\n(?=[^\n])", Matcher.quoteReplacement("\n" + margin));
    }
}
