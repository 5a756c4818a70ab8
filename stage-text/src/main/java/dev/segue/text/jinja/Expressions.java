package dev.segue.text.jinja;

import dev.segue.text.jinja.Lexer.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** Parses expressions. Each method binds more tightly than the one above it. */
final class Expressions {
    private static final List<List<String>> OPERATORS =
            List.of(List.of("+", "-"), List.of("~"), List.of("*", "/", "//", "%"), List.of("**"));
    private static final List<String> COMPARISONS = List.of("==", "!=", "<", "<=", ">", ">=", "in");

    private final Tokens tokens;

    Expressions(Tokens tokens) {
        this.tokens = tokens;
    }

    /** A tuple is a list here. */
    Expression tuple() {
        Expression first = conditional();
        if (!tokens.sees(",")) {
            return first;
        }
        List<Expression> items = new ArrayList<>(List.of(first));
        while (tokens.take(",") && !tokens.sees(")")) {
            items.add(conditional());
        }
        return scope -> values(items, scope);
    }

    Expression conditional() {
        Expression value = or();
        if (!tokens.take("if")) {
            return value;
        }
        Expression test = or();
        Expression otherwise = tokens.take("else") ? conditional() : _ -> Absent.UNDEFINED;
        return scope -> (Values.isTrue(test.value(scope)) ? value : otherwise).value(scope);
    }

    Expression or() {
        return shortCircuit("or", true, () -> shortCircuit("and", false, this::not));
    }

    private Expression shortCircuit(String operator, boolean decisive, Supplier<Expression> operand) {
        Expression left = operand.get();
        if (!tokens.take(operator)) {
            return left;
        }
        Expression right = shortCircuit(operator, decisive, operand);
        return scope -> {
            Object value = left.value(scope);
            return Values.isTrue(value) == decisive ? value : right.value(scope);
        };
    }

    private Expression not() {
        if (!tokens.take("not")) {
            return comparison(arithmetic(0));
        }
        Expression operand = not();
        return scope -> !Values.isTrue(operand.value(scope));
    }

    /** Chained as in Python: {@code a < b < c} compares b twice. */
    private Expression comparison(Expression left) {
        boolean negated = tokens.take("not", "in");
        Optional<String> operator = negated ? Optional.of("in") : operator(COMPARISONS);
        if (operator.isEmpty()) {
            return left;
        }
        Expression right = arithmetic(0);
        Expression rest = COMPARISONS.stream().anyMatch(tokens::sees) ? comparison(right) : _ -> true;
        return scope -> Operators.holds(operator.get(), left.value(scope), right.value(scope)) != negated
                && Values.isTrue(rest.value(scope));
    }

    private Expression arithmetic(int level) {
        if (level == OPERATORS.size()) {
            return filtered(signed());
        }
        Expression result = arithmetic(level + 1);
        for (Optional<String> next = operator(OPERATORS.get(level));
                next.isPresent();
                next = operator(OPERATORS.get(level))) {
            String operator = next.get();
            Expression left = result;
            Expression right = arithmetic(level + 1);
            result = scope -> Operators.apply(operator, left.value(scope), right.value(scope));
        }
        return result;
    }

    private Optional<String> operator(List<String> choices) {
        return choices.stream()
                .filter(tokens::sees)
                .findFirst()
                .map(_ -> tokens.next().text());
    }

    private Expression filtered(Expression value) {
        if (tokens.take("|")) {
            var filter = filters();
            return filtered(scope -> filter.apply(scope, value.value(scope)));
        }
        if (!tokens.take("is")) {
            return value;
        }
        boolean negated = tokens.take("not");
        String test = tokens.name();
        boolean bareArgument = tokens.peek(0).kind() != Kind.WORD
                || tokens.sees("[")
                || (tokens.seesName() && !tokens.peek(0).text().matches("and|or|if|else|is|in|not"));
        var arguments = bareArgument ? arguments(List.of(postfix(primary())), Map.of()) : arguments();
        return filtered(scope -> Filters.test(test, value.value(scope), arguments.apply(scope)) != negated);
    }

    /** One filter, and any that follow it. */
    BiFunction<Variables, Object, Object> filters() {
        String name = tokens.name();
        var arguments = arguments();
        BiFunction<Variables, Object, Object> rest = tokens.take("|") ? filters() : (_, value) -> value;
        return (scope, value) -> rest.apply(scope, Filters.apply(name, value, arguments.apply(scope)));
    }

    private Expression signed() {
        Optional<String> sign = operator(OPERATORS.getFirst());
        Expression value = sign.isPresent() ? signed() : postfix(primary());
        return sign.isEmpty() ? value : scope -> Operators.apply(sign.get(), 0L, value.value(scope));
    }

    private Expression postfix(Expression base) {
        if (tokens.take(".")) {
            Object key = tokens.seesName()
                    ? tokens.name()
                    : Long.valueOf(tokens.next().text());
            if (!tokens.sees("(")) {
                return postfix(scope -> Values.item(base.value(scope), key));
            }
            var arguments = arguments();
            return postfix(scope -> Methods.call(base.value(scope), key.toString(), arguments.apply(scope)));
        }
        if (tokens.sees("(")) {
            var arguments = arguments();
            return postfix(scope -> ((Arguments.Callee) base.value(scope)).call(arguments.apply(scope)));
        }
        return tokens.take("[") ? postfix(subscript(base)) : base;
    }

    private Expression subscript(Expression base) {
        List<Expression> parts = new ArrayList<>();
        do {
            parts.add(tokens.sees(":") || tokens.sees("]") ? _ -> Absent.NONE : conditional());
        } while (tokens.take(":"));
        tokens.expect("]");
        return parts.size() == 1
                ? scope -> Values.item(base.value(scope), parts.getFirst().value(scope))
                : scope -> Values.slice(base.value(scope), values(parts, scope));
    }

    /** None, unless a bracket comes next. */
    private Function<Variables, Arguments> arguments() {
        List<Expression> positional = new ArrayList<>();
        Map<String, Expression> named = new LinkedHashMap<>();
        if (tokens.take("(")) {
            tokens.list(")", () -> {
                String name = tokens.peek(0).text();
                if (tokens.take(name, "=")) {
                    named.put(name, conditional());
                } else {
                    positional.add(conditional());
                }
            });
        }
        return arguments(positional, named);
    }

    private static Function<Variables, Arguments> arguments(
            List<Expression> positional, Map<String, Expression> named) {
        return scope -> {
            Map<String, Object> values = new LinkedHashMap<>();
            named.forEach((name, value) -> values.put(name, value.value(scope)));
            return new Arguments(values(positional, scope), values);
        };
    }

    private Expression primary() {
        List<Expression> items = new ArrayList<>();
        if (tokens.take("(", ")")) {
            return scope -> values(items, scope);
        } else if (tokens.take("(")) {
            Expression inner = tuple();
            tokens.expect(")");
            return inner;
        } else if (tokens.take("[")) {
            tokens.list("]", () -> items.add(conditional()));
            return scope -> values(items, scope);
        } else if (tokens.take("{")) {
            return dictionary();
        }
        Kind kind = tokens.peek(0).kind();
        String text = kind == Kind.WORD ? tokens.name() : tokens.next().text();
        return switch (kind) {
            case NUMBER -> constant(text.matches("\\d+") ? (Object) Long.valueOf(text) : (Object) Double.valueOf(text));
            case STRING, TEXT -> {
                StringBuilder joined = new StringBuilder(text);
                while (tokens.peek(0).kind() == Kind.STRING) {
                    joined.append(tokens.next().text());
                }
                yield constant(joined.toString());
            }
            case WORD ->
                switch (text) {
                    case "true", "True" -> constant(true);
                    case "false", "False" -> constant(false);
                    case "none", "None" -> constant(Absent.NONE);
                    default -> scope -> scope.get(text);
                };
        };
    }

    private Expression dictionary() {
        Map<Expression, Expression> entries = new LinkedHashMap<>();
        tokens.list("}", () -> {
            Expression key = conditional();
            tokens.expect(":");
            entries.put(key, conditional());
        });
        return scope -> {
            Map<Object, Object> map = new LinkedHashMap<>();
            entries.forEach((key, value) -> map.put(key.value(scope), value.value(scope)));
            return map;
        };
    }

    private static Expression constant(Object value) {
        return _ -> value;
    }

    private static List<Object> values(List<Expression> items, Variables scope) {
        List<Object> values = new ArrayList<>(items.size());
        items.forEach(item -> values.add(item.value(scope)));
        return values;
    }
}
