package dev.segue.text.jinja;

import java.util.List;
import java.util.stream.Stream;

/** Python's arithmetic and comparisons. */
final class Operators {
    private Operators() {}

    static Object apply(String operator, Object left, Object right) {
        if (operator.equals("~") || (operator.equals("+") && left instanceof String && right instanceof String)) {
            return Values.join(List.of(left, right), "");
        } else if (operator.equals("+") && left instanceof List<?> one && right instanceof List<?> other) {
            Values.requireSize((one.size() + (long) other.size()) * Long.BYTES);
            return Values.items(Stream.concat(one.stream(), other.stream()).toList());
        } else if (operator.equals("*") && left instanceof String text && right instanceof Long times) {
            Values.requireSize(Math.multiplyExact(times, text.length()));
            return text.repeat(Math.max(0, Values.integer(times)));
        }
        Number one = number(left);
        Number other = number(right);
        if (one instanceof Long a && other instanceof Long b && !operator.equals("/")) {
            return switch (operator) {
                case "+" -> Math.addExact(a, b);
                case "-" -> Math.subtractExact(a, b);
                case "*" -> Math.multiplyExact(a, b);
                case "//" -> Math.floorDiv(a, b);
                case "%" -> Math.floorMod(a, b);
                default -> Math.powExact(a, Values.integer(b));
            };
        }
        double a = one.doubleValue();
        double b = other.doubleValue();
        return switch (operator) {
            case "+" -> a + b;
            case "-" -> a - b;
            case "*" -> a * b;
            case "/" -> a / b;
            case "//" -> Math.floor(a / b);
            case "%" -> a - b * Math.floor(a / b);
            default -> Math.pow(a, b);
        };
    }

    static boolean holds(String operator, Object left, Object right) {
        return switch (operator) {
            case "==" -> (isNumeric(left) && isNumeric(right)) ? compare(left, right) == 0 : left.equals(right);
            case "!=" -> !holds("==", left, right);
            case "<" -> compare(left, right) < 0;
            case "<=" -> compare(left, right) <= 0;
            case ">" -> compare(left, right) > 0;
            case ">=" -> compare(left, right) >= 0;
            case "in" ->
                right instanceof String text
                        ? text.contains((String) left)
                        : Values.items(right).stream().anyMatch(item -> holds("==", left, item));
            default -> throw new TemplateException("the test '" + operator + "' is unknown");
        };
    }

    static int compare(Object left, Object right) {
        return left instanceof String one && right instanceof String other
                ? one.compareTo(other)
                : Double.compare(number(left).doubleValue(), number(right).doubleValue());
    }

    static boolean isNumeric(Object value) {
        return value instanceof Number || value instanceof Boolean;
    }

    static Number number(Object value) {
        return switch (value) {
            case Number number -> number;
            case Boolean flag -> flag ? 1L : 0L;
            default ->
                throw new TemplateException("a number, or two strings, are needed where there is "
                        + value.getClass().getSimpleName());
        };
    }
}
