package dev.segue.text.format;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How a model writes a call, for both the grammar and the parser: {@code {"name": "f", "arguments": {...}}}, bare as
 * {@link ToolPrompt} asks, in a code fence as chat models tend to, or in {@code <tool_call>} tags as they are trained to.
 * A {@link TaggedCall} stands in those tags too.
 */
final class CallSyntax {
    private static final String OPEN_TAG = "<tool_call>";
    private static final String CLOSE_TAG = "</tool_call>";
    private static final String OPEN_FENCE = "```json";
    private static final String CLOSE_FENCE = "```";

    /** A line break and an indent. */
    private static final int MAX_GAP = 6;

    private static final String GAP = "[ \\n]{0," + MAX_GAP + "}";

    /** More than a reply needs, and an end for a model that would repeat one call for ever. */
    private static final int MAX_CALLS = 16;

    private CallSyntax() {}

    /** Matches a call up to its arguments. The tool's name is group 1, or group 2 for one of those {@code tagged}. */
    static Pattern head(List<String> tools, Set<String> tagged) {
        String json = "(?:(?:" + OPEN_TAG + "|" + OPEN_FENCE + ")" + GAP + ")?" + naming(tools) + "," + GAP
                + "\"arguments\":";
        String tags = tagged.isEmpty() ? "" : "|" + OPEN_TAG + GAP + TaggedCall.FUNCTION + anyOf(tagged) + ">\\n";
        return Pattern.compile(GAP + "(?:" + json + tags + ")");
    }

    /** Found in the start of a call as soon as it can be nothing else. */
    static Pattern commitment(List<String> tools) {
        return Pattern.compile(OPEN_TAG + "|" + naming(tools));
    }

    /** One call or more, given the JSON arguments of some tools by their names, and the whole calls of the others. */
    static Rule calls(Grammar grammar, Map<String, Rule> arguments, List<Rule> tagged, boolean single) {
        Rule gap = grammar.spacing(" \n", MAX_GAP);
        List<Rule> named = new ArrayList<>();
        arguments.forEach((name, rule) -> named.add(
                grammar.sequence(Rule.literal(name + "\","), gap, Rule.literal("\"arguments\":"), gap, rule)));
        Rule body = grammar.sequence(
                Rule.literal("{"),
                gap,
                Rule.literal("\"name\":"),
                gap,
                Rule.literal("\""),
                grammar.oneOf(named),
                gap,
                Rule.literal("}"),
                gap);
        Rule inTags = grammar.oneOf(body, grammar.sequence(grammar.oneOf(tagged), gap));
        Rule call = grammar.oneOf(
                body,
                grammar.sequence(Rule.literal(OPEN_TAG), gap, inTags, Rule.literal(CLOSE_TAG), gap),
                grammar.sequence(Rule.literal(OPEN_FENCE), gap, body, Rule.literal(CLOSE_FENCE), gap));
        return grammar.repeat(call, 1, single ? 1 : MAX_CALLS);
    }

    /**
     * Any text that commits to no call. Nor may it open as a Python dictionary, which is how SmolVLM begins a call when
     * it is left alone.
     */
    static Rule textWithoutCalls(Grammar grammar, List<String> tools, Effort effort) {
        Regex gap = new Regex.Repeat(new Regex.Chars(CharSet.of(" \n")), 0, MAX_GAP);
        Regex naming = Regex.sequence(
                Regex.literal("{"),
                gap,
                Regex.literal("\"name\":"),
                gap,
                Regex.literal("\""),
                Regex.anyLiteral(tools),
                Regex.literal("\""));
        Regex python = Regex.sequence(Regex.Anchor.START, gap, Regex.literal("{'"));
        Regex.Test test = new Regex.Test(new Regex.Choice(List.of(Regex.literal(OPEN_TAG), naming, python)), false);
        return grammar.matching(Automaton.of(List.of(test), CharSet.TEXT, 0, Grammar.UNBOUNDED, effort), Rule::oneOf);
    }

    static String write(String name, String arguments) {
        return "{\"name\": " + SchemaJson.write(name) + ", \"arguments\": " + (arguments.isBlank() ? "{}" : arguments)
                + "}";
    }

    private static String naming(List<String> tools) {
        return "\\{" + GAP + "\"name\":" + GAP + "\"" + anyOf(tools) + "\"";
    }

    private static String anyOf(Collection<String> names) {
        return names.stream().map(Pattern::quote).collect(Collectors.joining("|", "(", ")"));
    }
}
