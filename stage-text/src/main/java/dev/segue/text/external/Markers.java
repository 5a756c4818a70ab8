package dev.segue.text.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.relay.EngineJson;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Keeps users' text from passing for a model's markup. A server tokenises a prompt after templating it, so it would obey
 * a marker that a user spelled out. A zero-width space inside the spelling prevents that, and a model reads past it.
 */
public final class Markers {
    /** Markers are spelled in brackets, such as {@code <|im_end|>} and {@code [INST]}. MiniMax has its inside out. */
    private static final Pattern BRACKETED =
            Pattern.compile("<[^<>\\s]{1,126}>|]~!?b[\\[\\]]|\\[e~\\[|\\[[^\\[\\]<>\\s]{1,62}](?!~!?b)");

    /** What people do write in angle brackets, and no template does: HTML, a type's parameters, and addresses. */
    private static final Pattern ORDINARY_TAG =
            Pattern.compile("</?(?:[a-rt-zA-Z]|h[1-6]|[bht]r|[ou]l|li|em|t[dh]|d[ltd]"
                    + "|div|span|img|pre|code|html|head|body|title|style|script|table|thead|tbody|form|label|button|select|option"
                    + "|strong|small|su[bp]|nav|main|header|footer|section|article|blockquote"
                    + "|int|long|char|bool|float|double|string|number|void|[uif](?:8|16|32|64)"
                    + "|(?:[A-Z][a-z]+)+|[\\w.+-]+@[\\w.-]+|https?://[^|]+)/?>");

    /** In square brackets it is the other way round: only capitals are suspect. */
    private static final Pattern ORDINARY_SQUARE = Pattern.compile("\\[(?!/?g?[A-Z][A-Z_\\d]{2,}]|\\||e~).*");

    private static final String ZERO_WIDTH_SPACE = "\u200b";

    private Markers() {}

    /** Whether some model may take it for a marker. No vocabulary is known, so this errs towards yes. */
    public static boolean isSuspect(String spelling) {
        return !ORDINARY_TAG.matcher(spelling).matches()
                && !ORDINARY_SQUARE.matcher(spelling).matches();
    }

    /** All that is in brackets in what a template will write of the request. */
    public static List<String> spellings(ObjectNode request) {
        Set<String> found = new LinkedHashSet<>();
        rewrite(request, text -> {
            BRACKETED.matcher(text).results().forEach(match -> found.add(match.group()));
            return text;
        });
        return List.copyOf(found);
    }

    public static void defuse(ObjectNode request, Predicate<String> isMarker) {
        rewrite(
                request,
                text -> BRACKETED.matcher(text).replaceAll(match -> {
                    String found = match.group();
                    return Matcher.quoteReplacement(
                            isMarker.test(found) ? found.charAt(0) + ZERO_WIDTH_SPACE + found.substring(1) : found);
                }));
    }

    private static void rewrite(ObjectNode request, UnaryOperator<String> change) {
        for (String field : List.of("messages", "tools")) {
            request.optional(field).ifPresent(node -> rewritten(node, change));
        }
    }

    /** Names too, since a template prints whole schemas. */
    private static JsonNode rewritten(JsonNode node, UnaryOperator<String> change) {
        if (node instanceof ArrayNode array) {
            for (int index = 0; index < array.size(); index++) {
                array.set(index, rewritten(array.get(index), change));
            }
        } else if (node instanceof ObjectNode object) {
            Map<String, JsonNode> fields = new LinkedHashMap<>();
            object.forEachEntry((name, value) -> fields.put(
                    change.apply(name), rewritten(name.equals("arguments") ? unescaped(value) : value, change)));
            object.removeAll().setAll(fields);
        }
        return node.isString() ? StringNode.valueOf(change.apply(node.stringValue())) : node;
    }

    /** A server parses a call's arguments before it templates them, so a marker could hide there in escapes. */
    private static JsonNode unescaped(JsonNode arguments) {
        String text = arguments.stringValue("");
        return text.contains("\\")
                ? EngineJson.parse(text.getBytes(UTF_8))
                        .<JsonNode>map(parsed -> StringNode.valueOf(parsed.toString()))
                        .orElse(arguments)
                : arguments;
    }
}
