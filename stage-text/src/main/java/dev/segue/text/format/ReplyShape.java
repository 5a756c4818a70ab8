package dev.segue.text.format;

import dev.segue.proto.SegueException;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Tool;
import dev.segue.v1.ToolChoice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A checked {@link ReplyFormat}: the grammar that enforces it, and the parser for what that grammar lets through. */
public final class ReplyShape {
    /** How deep a reply may nest. A recursive schema gets the first of these at which its grammar is within bounds. */
    private static final int[] DEPTHS = {24, 12, 8, 6, 4, 3, 2};

    private static final String ANY_OBJECT = "{\"type\":\"object\"}";

    private final @Nullable String grammar;
    private final List<String> tools;
    private final Map<String, TaggedCall> tagged;
    private final ReplyParser.Expect expect;

    private ReplyShape(
            @Nullable String grammar, List<String> tools, Map<String, TaggedCall> tagged, ReplyParser.Expect expect) {
        this.grammar = grammar;
        this.tagged = Map.copyOf(tagged);
        this.tools = tools;
        this.expect = expect;
    }

    /** Whether a reply may begin with any text. A grammar that demands JSON or a call leaves no room to reason. */
    public static boolean opensFreely(ReplyFormat format) {
        return format.getJsonSchema().isEmpty() && format.getToolChoice() != ToolChoice.TOOL_CHOICE_REQUIRED;
    }

    /** With calls in {@link CallStyle#JSON}. */
    public static ReplyShape of(ReplyFormat format) {
        return of(format, CallStyle.JSON);
    }

    /**
     * Compiles a format. Equal formats give equal grammars.
     *
     * @throws SegueException if a tool or a schema is malformed, or has a constraint that cannot be enforced
     */
    public static ReplyShape of(ReplyFormat format, CallStyle style) {
        List<Tool> tools = OfferedTools.of(format);
        List<String> names = tools.stream().map(Tool::getName).toList();
        ReplyParser.Expect expect = expect(format, tools);
        if (tools.isEmpty() && format.getJsonSchema().isEmpty()) {
            return new ReplyShape(null, names, Map.of(), expect);
        }
        Effort effort = new Effort();
        for (int attempt = 0; ; attempt++) {
            Compilation compilation = new Compilation(DEPTHS[attempt], effort);
            try {
                return new ReplyShape(
                        compilation.compile(format, tools, expect, style), names, compilation.tagged, expect);
            } catch (SchemaException e) {
                boolean shallowerMayFit = e.kind() == SchemaException.Kind.TOO_LARGE && compilation.json.sawRecursion();
                if (!shallowerMayFit || attempt == DEPTHS.length - 1) {
                    throw compilation.refusal(e);
                }
            }
        }
    }

    /** GBNF whose start rule is {@code root}, or empty if the reply is free text. It parses and has no left recursion. */
    public Optional<String> grammar() {
        return Optional.ofNullable(grammar);
    }

    public ReplyParser newParser() {
        return new ReplyParser(tools, tagged, expect);
    }

    private static ReplyParser.Expect expect(ReplyFormat format, List<Tool> tools) {
        if (tools.isEmpty()) {
            return ReplyParser.Expect.TEXT;
        }
        if (format.getToolChoice() == ToolChoice.TOOL_CHOICE_REQUIRED) {
            return ReplyParser.Expect.CALLS;
        }
        return format.getJsonSchema().isEmpty() ? ReplyParser.Expect.TEXT_THEN_CALLS : ReplyParser.Expect.JSON_OR_CALLS;
    }

    /** One attempt at one depth. It remembers which schema it is at, so that a refusal can say. */
    private static final class Compilation {
        private final int depth;
        private final Effort effort;
        private final Grammar grammar;
        private final JsonGrammar json;
        private final Map<String, TaggedCall> tagged = new LinkedHashMap<>();
        private String param = "tools";
        private String subject = "The list of tools";

        Compilation(int depth, Effort effort) {
            this.depth = depth;
            this.effort = effort;
            this.grammar = new Grammar(effort);
            this.json = new JsonGrammar(grammar, effort);
        }

        String compile(ReplyFormat format, List<Tool> tools, ReplyParser.Expect expect, CallStyle style) {
            Rule text = expect == ReplyParser.Expect.TEXT_THEN_CALLS
                    ? CallSyntax.textWithoutCalls(
                            grammar, tools.stream().map(Tool::getName).toList(), effort)
                    : Rule.NEVER;
            Map<String, Rule> arguments = new LinkedHashMap<>();
            Schema object = Schema.parse(ANY_OBJECT);
            for (Tool tool : tools) {
                subject = "The parameters schema of " + tool.getName();
                List<Schema> parameters = List.of(Schema.parse(OfferedTools.parameters(tool)), object);
                Optional<TaggedCall> inTags = style == CallStyle.TAGS
                        ? TaggedCall.of(tool.getName(), parameters, grammar, json, depth)
                        : Optional.empty();
                inTags.ifPresentOrElse(
                        call -> tagged.put(tool.getName(), call),
                        () -> arguments.put(tool.getName(), value(parameters)));
            }
            boolean single =
                    format.getSingleToolCall() || !format.getRequiredTool().isEmpty();
            Rule calls = CallSyntax.calls(
                    grammar,
                    arguments,
                    tagged.values().stream().map(TaggedCall::rule).toList(),
                    single);
            // Most tokenisers begin a reply with a space.
            Rule space = grammar.spacing(" ", 1);
            return grammar.toGbnf(
                    switch (expect) {
                        case TEXT_THEN_CALLS -> grammar.sequence(text, grammar.optional(calls));
                        case CALLS -> grammar.sequence(space, calls);
                        case TEXT, JSON_OR_CALLS -> grammar.sequence(space, grammar.oneOf(answer(format), calls));
                    });
        }

        private Rule answer(ReplyFormat format) {
            param = "response_format";
            subject = "The response schema";
            return value(List.of(Schema.parse(format.getJsonSchema())));
        }

        private Rule value(List<Schema> schemas) {
            Rule rule = json.value(schemas, depth);
            if (!rule.possible()) {
                throw SchemaException.malformed("no " + (param.equals("tools") ? "object" : "value") + " of at most "
                        + depth + " levels matches it");
            }
            return rule;
        }

        SegueException refusal(SchemaException cause) {
            String message = subject + " is refused: " + cause.getMessage();
            return cause.kind() == SchemaException.Kind.MALFORMED
                    ? SegueException.invalid(param, message)
                    : SegueException.unsupported(param, message);
        }
    }
}
