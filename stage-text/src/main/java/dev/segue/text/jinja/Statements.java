package dev.segue.text.jinja;

import dev.segue.text.jinja.Statement.Flow;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Parses text and tags. */
final class Statements {
    private final Tokens tokens;
    private final Expressions expressions;

    Statements(Tokens tokens) {
        this.tokens = tokens;
        expressions = new Expressions(tokens);
    }

    Statement template() {
        Statement body = body();
        if (!tokens.ended()) {
            throw new TemplateException("'" + tokens.peek(1).text() + "' ends nothing");
        }
        return body;
    }

    /** Up to the tag that ends or divides the enclosing block. */
    private Statement body() {
        List<Statement> parts = new ArrayList<>();
        while (!tokens.ended() && !(tokens.sees("{%") && tokens.peek(1).text().matches("end\\w+|else|elif"))) {
            parts.add(statement());
        }
        return (scope, out) -> {
            Flow flow = Flow.ON;
            for (int i = 0; i < parts.size() && flow == Flow.ON; i++) {
                flow = parts.get(i).run(scope, out);
            }
            return flow;
        };
    }

    /** From the end of an opening tag to the end of its closing one. */
    private Statement block(String name) {
        tokens.expect("%}");
        Statement body = body();
        tokens.expect("{%", "end" + name, "%}");
        return body;
    }

    private Statement statement() {
        if (tokens.take("{{")) {
            Expression value = expressions.tuple();
            tokens.expect("}}");
            return print(value);
        }
        if (!tokens.take("{%")) {
            String text = tokens.next().text();
            return print(_ -> text);
        }
        String tag = tokens.name();
        return switch (tag) {
            case "if" -> condition();
            case "for" -> loop();
            case "set" -> assignment();
            case "macro" -> macro();
            case "filter" -> {
                var filter = expressions.filters();
                Statement body = block(tag);
                yield print(scope -> filter.apply(scope, body.capture(scope)));
            }
            // It only marks the assistant's words, for training.
            case "generation" -> block(tag);
            case "break", "continue" -> {
                tokens.expect("%}");
                yield (_, _) -> tag.equals("break") ? Flow.BREAK : Flow.CONTINUE;
            }
            default -> throw new TemplateException("the tag '" + tag + "' is unknown");
        };
    }

    private static Statement print(Expression value) {
        return (scope, out) -> {
            Values.requireSize(out.append(Values.text(value.value(scope))).length());
            return Flow.ON;
        };
    }

    private Statement condition() {
        Expression test = expressions.tuple();
        tokens.expect("%}");
        Statement then = body();
        Statement otherwise = tokens.take("{%", "elif") ? condition() : otherwise("if");
        return (scope, out) -> (Values.isTrue(test.value(scope)) ? then : otherwise).run(scope, out);
    }

    private Statement otherwise(String tag) {
        if (tokens.take("{%", "else")) {
            return block(tag);
        }
        tokens.expect("{%", "end" + tag, "%}");
        return (_, _) -> Flow.ON;
    }

    private Statement loop() {
        BiConsumer<Variables, Object> target = target();
        tokens.expect("in");
        Expression source = expressions.or();
        Optional<Expression> filter = tokens.take("if") ? Optional.of(expressions.conditional()) : Optional.empty();
        tokens.expect("%}");
        Statement body = body();
        Statement otherwise = otherwise("for");
        return (scope, out) -> {
            List<Object> items = Values.items(source.value(scope));
            filter.ifPresent(test -> items.removeIf(item -> !Values.isTrue(test.value(turn(scope, target, item)))));
            for (int index = 0; index < items.size(); index++) {
                Variables turn = turn(scope, target, items.get(index));
                turn.set("loop", position(items, index));
                if (body.run(turn, out) == Flow.BREAK) {
                    break;
                }
            }
            return items.isEmpty() ? otherwise.run(scope, out) : Flow.ON;
        };
    }

    private static Variables turn(Variables outer, BiConsumer<Variables, Object> target, Object item) {
        Variables turn = new Variables(outer);
        target.accept(turn, item);
        return turn;
    }

    private static Map<String, Object> position(List<Object> items, int index) {
        long left = items.size() - (long) index;
        return Map.of(
                "index",
                index + 1L,
                "index0",
                (long) index,
                "revindex",
                left,
                "revindex0",
                left - 1,
                "first",
                index == 0,
                "last",
                left == 1,
                "length",
                (long) items.size(),
                "previtem",
                index == 0 ? Absent.UNDEFINED : items.get(index - 1),
                "nextitem",
                left == 1 ? Absent.UNDEFINED : items.get(index + 1));
    }

    private Statement assignment() {
        BiConsumer<Variables, Object> target = target();
        Expression value;
        if (tokens.take("=")) {
            value = expressions.tuple();
            tokens.expect("%}");
        } else {
            Statement body = block("set");
            value = scope -> body.capture(new Variables(scope));
        }
        return (scope, _) -> {
            target.accept(scope, value.value(scope));
            return Flow.ON;
        };
    }

    /** A name, a namespace's attribute, or several names to unpack into. */
    private BiConsumer<Variables, Object> target() {
        boolean bracketed = tokens.take("(");
        List<String> names = new ArrayList<>();
        do {
            names.add(tokens.name());
        } while (tokens.take(","));
        if (bracketed) {
            tokens.expect(")");
        }
        if (tokens.take(".")) {
            String attribute = tokens.name();
            return (scope, value) -> Values.map(scope.get(names.getFirst())).put(attribute, value);
        }
        return (scope, value) -> {
            List<Object> values = names.size() == 1 ? List.of(value) : Values.items(value);
            for (int i = 0; i < Math.max(names.size(), values.size()); i++) {
                scope.set(names.get(i), values.get(i));
            }
        };
    }

    private Statement macro() {
        String name = tokens.name();
        Map<String, Expression> defaults = new LinkedHashMap<>();
        tokens.expect("(");
        tokens.list(
                ")",
                () -> defaults.put(
                        tokens.name(), tokens.take("=") ? expressions.conditional() : _ -> Absent.UNDEFINED));
        Statement body = block("macro");
        return (scope, _) -> {
            scope.set(name, (Arguments.Callee) arguments -> {
                Variables call = new Variables(scope);
                int index = 0;
                for (var parameter : defaults.entrySet()) {
                    call.set(
                            parameter.getKey(),
                            arguments.get(
                                    index++,
                                    parameter.getKey(),
                                    parameter.getValue().value(call)));
                }
                return body.capture(call);
            });
            return Flow.ON;
        };
    }
}
