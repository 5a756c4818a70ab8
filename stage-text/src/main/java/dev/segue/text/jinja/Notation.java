package dev.segue.text.jinja;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.StringNode;

/**
 * Writes values as Python does, since that is how models have seen their tools.
 *
 * @param json whether as {@code json.dumps}, or else as {@code repr}
 * @param indent empty for one line
 */
record Notation(boolean json, String comma, String colon, String indent, boolean sortKeys) {
    static final Notation PYTHON = new Notation(false, ", ", ": ", "", false);

    /** From the arguments of transformers' {@code tojson}. */
    static Notation json(Arguments arguments) {
        String indent =
                arguments.get(1, "indent", Absent.NONE) instanceof Long width ? " ".repeat(Values.integer(width)) : "";
        List<?> separators = arguments.get(2, "separators", Absent.NONE) instanceof List<?> given
                ? given
                : List.of(indent.isEmpty() ? ", " : ",", ": ");
        return new Notation(
                true, (String) separators.get(0), (String) separators.get(1), indent, arguments.flag(3, "sort_keys"));
    }

    static String inAscii(String json) {
        return json.chars()
                .mapToObj(c -> c < 0x80 ? Character.toString(c) : "\\u%04x".formatted(c))
                .collect(Collectors.joining());
    }

    String write(Object value) {
        return write(value, indent.isEmpty() ? "" : "\n");
    }

    /** {@code margin} starts a line at this depth. */
    private String write(Object value, String margin) {
        String inner = margin + indent;
        return switch (value) {
            case Absent _ -> json ? "null" : "None";
            case Boolean flag -> json ? flag.toString() : flag ? "True" : "False";
            case String text -> json ? StringNode.valueOf(text).toString() : repr(text);
            case List<?> list ->
                enclose("[", list.stream().map(item -> write(item, inner)).toList(), "]", margin);
            case Map<?, ?> map -> {
                List<Object> keys = Values.items(map);
                if (sortKeys) {
                    keys.sort(Operators::compare);
                }
                Stream<String> members = keys.stream()
                        .map(key -> write(json ? Values.text(key) : key) + colon + write(Values.item(map, key), inner));
                yield enclose("{", members.toList(), "}", margin);
            }
            default -> value.toString();
        };
    }

    private String enclose(String open, List<String> items, String close, String margin) {
        return items.isEmpty()
                ? open + close
                : open + margin + indent + String.join(comma + margin + indent, items) + margin + close;
    }

    private static String repr(String text) {
        String quote = text.contains("'") && !text.contains("\"") ? "\"" : "'";
        return quote
                + text.replace("\\", "\\\\")
                        .replace(quote, "\\" + quote)
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                        .replace("\t", "\\t")
                + quote;
    }
}
