package dev.segue.text.jinja;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The methods of Python's strings, lists and dictionaries that chat templates call. */
final class Methods {
    private static final Pattern FIELD = Pattern.compile("\\{\\{|}}|\\{(\\w*)}");
    private static final Pattern WORD = Pattern.compile("\\p{L}+");

    private Methods() {}

    static Object call(Object base, String name, Arguments arguments) {
        return switch (base) {
            case String text -> ofString(text, name, arguments);
            case Map<?, ?> _ -> ofMap(Values.map(base), name, arguments);
            case List<?> list -> ofList(list, name, arguments);
            default -> throw unknown(name);
        };
    }

    private static Object ofString(String text, String name, Arguments arguments) {
        Object first = arguments.get(0, "sep", Absent.NONE);
        IntPredicate stripped = first instanceof String these ? c -> these.indexOf(c) >= 0 : Methods::isSpace;
        List<Object> choices = first instanceof List ? Values.items(first) : List.of(first);
        return switch (name) {
            case "strip" -> stripEnd(stripStart(text, stripped), stripped);
            case "lstrip" -> stripStart(text, stripped);
            case "rstrip" -> stripEnd(text, stripped);
            case "startswith" -> choices.stream().anyMatch(choice -> text.startsWith((String) choice));
            case "endswith" -> choices.stream().anyMatch(choice -> text.endsWith((String) choice));
            case "lower" -> text.toLowerCase(Locale.ROOT);
            case "upper" -> text.toUpperCase(Locale.ROOT);
            case "capitalize" -> capitalize(text);
            case "title" -> WORD.matcher(text).replaceAll(word -> capitalize(word.group()));
            case "join" -> Values.join(Values.items(first), text);
            case "find" ->
                text.contains(arguments.text(0)) ? text.codePointCount(0, text.indexOf(arguments.text(0))) : -1L;
            case "split" -> split(text, first, arguments.get(1, "maxsplit", -1L));
            case "splitlines" -> Values.items(text.lines().toList());
            case "replace" -> Values.join(split(text, first, arguments.get(2, "count", -1L)), arguments.text(1));
            case "format" -> format(text, arguments);
            default -> throw unknown(name);
        };
    }

    private static Object ofMap(Map<Object, Object> map, String name, Arguments arguments) {
        return switch (name) {
            case "get" -> map.getOrDefault(arguments.get(0), arguments.get(1, "default", Absent.NONE));
            case "keys" -> Values.items(map);
            case "values" -> new ArrayList<>(map.values());
            case "items" ->
                Values.items(map.entrySet().stream()
                        .map(entry -> Values.items(List.of(entry.getKey(), entry.getValue())))
                        .toList());
            default -> throw unknown(name);
        };
    }

    @SuppressWarnings("unchecked") // Every list that a template can reach takes any object.
    private static Object ofList(List<?> list, String name, Arguments arguments) {
        return switch (name) {
            case "append" -> {
                ((List<Object>) list).add(arguments.get(0));
                yield Absent.NONE;
            }
            case "pop" -> list.remove(Math.floorMod(Values.integer(arguments.get(0, "index", -1L)), list.size()));
            default -> throw unknown(name);
        };
    }

    private static List<Object> split(String text, Object separator, Object most) {
        int limit = Values.integer(most) < 0 ? -1 : Values.integer(most) + 1;
        if (separator instanceof String mark) {
            return Values.items(List.of(text.split(Pattern.quote(mark), limit)));
        }
        return Values.items(Stream.of(text.stripLeading().split("\\s+", limit))
                .filter(word -> !word.isEmpty())
                .toList());
    }

    private static String format(String pattern, Arguments arguments) {
        Iterator<Object> unnumbered = arguments.positional().iterator();
        return FIELD.matcher(pattern).replaceAll(field -> {
            String name = field.group(1);
            Object value = name == null
                    ? field.group().substring(1)
                    : name.isEmpty()
                            ? unnumbered.next()
                            : name.matches("\\d+")
                                    ? arguments.get(Integer.parseInt(name))
                                    : Values.item(arguments.named(), name);
            return Matcher.quoteReplacement(Values.text(value));
        });
    }

    private static String capitalize(String text) {
        return text.isEmpty()
                ? ""
                : Character.toUpperCase(text.charAt(0)) + text.substring(1).toLowerCase(Locale.ROOT);
    }

    /** Unlike Java, Python counts the spaces that do not break. */
    private static boolean isSpace(int c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == 0x85;
    }

    private static String stripStart(String text, IntPredicate stripped) {
        return text.substring((int) text.chars().takeWhile(stripped).count());
    }

    private static String stripEnd(String text, IntPredicate stripped) {
        int end = text.length();
        while (end > 0 && stripped.test(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(0, end);
    }

    private static TemplateException unknown(String name) {
        return new TemplateException("the method '" + name + "' is unknown, or is called on the wrong type");
    }
}
