package dev.segue.gateway.edge.openai;

import dev.segue.gateway.edge.http.Field;
import dev.segue.media.AudioFormat;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Tool;
import dev.segue.v1.ToolChoice;

/** Reads the options that say what form a reply takes. */
final class Formats {
    private static final String ANY_OBJECT = "{\"type\":\"object\"}";

    private Formats() {}

    /** From {@code response_format}, {@code tools}, {@code tool_choice} and {@code parallel_tool_calls}. */
    static ReplyFormat reply(Field request) {
        ReplyFormat.Builder format = ReplyFormat.newBuilder();
        request.get("response_format").optional(Formats::schema).ifPresent(format::setJsonSchema);
        request.get("tools").items().forEach(tool -> format.addTools(tool(tool)));
        choose(request.get("tool_choice"), format);
        boolean parallel =
                request.get("parallel_tool_calls").optional(Field::flag).orElse(true);
        return format.setSingleToolCall(!parallel).build();
    }

    /** Chat calls the raw format {@code pcm16}, and speech calls it {@code pcm}. Both take both. */
    static AudioFormat audio(Field name) {
        return AudioFormat.named(name.text().equals("pcm16") ? "pcm" : name.text())
                .orElseThrow(() -> name.mustBe("mp3, opus, aac, flac, wav, pcm or pcm16"));
    }

    private static String schema(Field format) {
        Field type = format.get("type");
        return switch (type.text()) {
            case "text" -> "";
            case "json_object" ->
                format.get("schema").optional(Field::objectText).orElse(ANY_OBJECT);
            case "json_schema" -> format.get("json_schema").get("schema").objectText();
            default -> throw type.mustBe("text, json_object or json_schema");
        };
    }

    private static Tool tool(Field tool) {
        Field function = function(tool);
        return Tool.newBuilder()
                .setName(function.get("name").text())
                .setDescription(function.get("description").textOr(""))
                .setParametersSchema(
                        function.get("parameters").optional(Field::objectText).orElse(""))
                .build();
    }

    private static void choose(Field choice, ReplyFormat.Builder format) {
        if (choice.json().isObject()) {
            format.setToolChoice(ToolChoice.TOOL_CHOICE_REQUIRED)
                    .setRequiredTool(function(choice).get("name").text());
            return;
        }
        format.setToolChoice(
                switch (choice.textOr("auto")) {
                    case "auto" -> ToolChoice.TOOL_CHOICE_UNSPECIFIED;
                    case "none" -> ToolChoice.TOOL_CHOICE_NONE;
                    case "required" -> ToolChoice.TOOL_CHOICE_REQUIRED;
                    default -> throw choice.mustBe("auto, none, required or an object that names a function");
                });
    }

    /** The {@code function} of a tool, a choice or a call. Segue has no other kind of tool. */
    static Field function(Field holder) {
        Field type = holder.get("type");
        if (!type.textOr("function").equals("function")) {
            throw type.mustBe("function");
        }
        return holder.get("function");
    }
}
