package dev.segue.text.jinja;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.ToLongBiFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Python's view of a value: a String, Long, Double, Boolean, List, Map, callee or {@link Absent}. */
final class Values {
    /** Far more than any prompt that fits. */
    private static final int MAX_SIZE = 64 << 20;

    private Values() {}

    /** A deep copy. */
    static Object of(@Nullable Object value) {
        return switch (value) {
            case null -> Absent.NONE;
            case Integer number -> number.longValue();
            case List<?> list -> items(list.stream().map(Values::of).toList());
            case Map<?, ?> map -> {
                Map<Object, Object> copy = new LinkedHashMap<>();
                map.forEach((key, item) -> copy.put(key, of(item)));
                yield copy;
            }
            default -> value;
        };
    }

    static boolean isTrue(Object value) {
        return switch (value) {
            case Boolean flag -> flag;
            case Absent _ -> false;
            case Number number -> number.doubleValue() != 0;
            case String text -> !text.isEmpty();
            case List<?> list -> !list.isEmpty();
            case Map<?, ?> map -> !map.isEmpty();
            default -> true;
        };
    }

    /** Python's {@code str}. */
    static String text(Object value) {
        return value instanceof String text ? text : value == Absent.UNDEFINED ? "" : Notation.PYTHON.write(value);
    }

    /** What a loop goes through, as a new list. */
    static List<Object> items(Object value) {
        return new ArrayList<>(
                switch (value) {
                    case List<?> list -> list;
                    case Map<?, ?> map -> map.keySet();
                    case String text ->
                        text.codePoints().mapToObj(Character::toString).toList();
                    case Absent absent when absent == Absent.UNDEFINED -> List.of();
                    default -> throw new TemplateException(text(value) + " is not iterable");
                });
    }

    @SuppressWarnings("unchecked") // Every map that a template can reach takes any object.
    static Map<Object, Object> map(Object value) {
        return (Map<Object, Object>) value;
    }

    /** Both {@code base.key} and {@code base[key]}. */
    static Object item(Object base, Object key) {
        if (base == Absent.UNDEFINED) {
            throw new TemplateException("'" + text(key) + "' is asked of something undefined");
        } else if (base instanceof Map<?, ?>) {
            return map(base).getOrDefault(key, Absent.UNDEFINED);
        } else if (key instanceof Long index && (base instanceof List || base instanceof String)) {
            List<?> items = base instanceof List<?> list ? list : items(base);
            long at = index < 0 ? index + items.size() : index;
            return at >= 0 && at < items.size() ? items.get((int) at) : Absent.UNDEFINED;
        }
        return Absent.UNDEFINED;
    }

    /** {@code bounds} are the start, the end and perhaps the step. */
    static Object slice(Object base, List<Object> bounds) {
        List<Object> items = items(base);
        long step = bounds.size() > 2 && bounds.get(2) instanceof Long given ? given : 1;
        long first = step > 0 ? 0 : -1;
        long last = first + items.size();
        ToLongBiFunction<Object, Long> place = (bound, otherwise) -> bound instanceof Long index
                ? Math.clamp(index < 0 ? index + items.size() : index, first, last)
                : otherwise;
        List<Object> picked = range(
                place.applyAsLong(bounds.get(0), step > 0 ? first : last),
                place.applyAsLong(bounds.get(1), step > 0 ? last : first),
                step);
        picked.replaceAll(index -> items.get(integer(index)));
        return base instanceof String ? join(picked, "") : picked;
    }

    static List<Object> range(long start, long end, long step) {
        long count = Math.max(0, Math.ceilDiv(end - start, step));
        requireSize(Math.multiplyExact(count, Long.BYTES));
        return items(LongStream.range(0, count).mapToObj(i -> start + i * step).toList());
    }

    static String join(List<Object> items, String separator) {
        StringJoiner joined = new StringJoiner(separator);
        items.forEach(item -> requireSize(joined.add(text(item)).length()));
        return joined.toString();
    }

    static int integer(Object value) {
        return Math.toIntExact((Long) value);
    }

    static void requireSize(long size) {
        if (size > MAX_SIZE) {
            throw new TemplateException("it makes something of over " + MAX_SIZE + " characters");
        }
    }
}
