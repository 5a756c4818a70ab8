package dev.segue.text.format;

import dev.segue.v1.Message;
import dev.segue.v1.ReplyFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tools and calls as plain maps and lists, in the shape that transformers gives a chat template that takes them. */
public final class NativeTools {
    private static final Pattern TOOLS_VARIABLE = Pattern.compile("\\b(if|in)\\s+tools\\b");

    private NativeTools() {}

    /**
     * The style of a template that takes {@code tools} and has its model call them in {@code <tool_call>} tags. Any other
     * template is better served by {@link ToolPrompt}, whose syntax the grammar knows.
     */
    public static Optional<CallStyle> styleOf(String templateSource) {
        if (!TOOLS_VARIABLE.matcher(templateSource).find()
                || !templateSource.contains("<tool_call>")
                || templateSource.contains("<arg_key>")) {
            return Optional.empty();
        }
        return Optional.of(templateSource.contains(TaggedCall.FUNCTION) ? CallStyle.TAGS : CallStyle.JSON);
    }

    /** The template's {@code tools}: those that the reply may call. */
    public static List<Map<String, Object>> tools(ReplyFormat format) {
        return OfferedTools.of(format).stream()
                .map(tool -> {
                    Map<String, Object> function = new LinkedHashMap<>();
                    function.put("name", tool.getName());
                    function.put("description", tool.getDescription());
                    function.put("parameters", plain(OfferedTools.parameters(tool)));
                    return wrap(function);
                })
                .toList();
    }

    /** An assistant message's {@code tool_calls}. */
    public static List<Map<String, Object>> calls(Message message) {
        return message.getToolCallsList().stream()
                .map(call -> {
                    Map<String, Object> function = new LinkedHashMap<>();
                    function.put("name", call.getName());
                    function.put("arguments", plain(call.getArguments()));
                    Map<String, Object> wrapped = wrap(function);
                    wrapped.put("id", call.getId());
                    return wrapped;
                })
                .toList();
    }

    private static Map<String, Object> wrap(Map<String, Object> function) {
        Map<String, Object> wrapped = new LinkedHashMap<>();
        wrapped.put("type", "function");
        wrapped.put("function", function);
        return wrapped;
    }

    /** A call that the token cap cut short comes back in the history as it was, so what is not an object stays text. */
    private static Object plain(String json) {
        try {
            var node = SchemaJson.parse(json.isBlank() ? "{}" : json);
            return node.isObject() ? SchemaJson.MAPPER.treeToValue(node, Map.class) : json;
        } catch (SchemaException e) {
            return json;
        }
    }
}
