package dev.segue.gateway.edge.openai;

import dev.segue.gateway.edge.http.Field;
import dev.segue.media.AudioFormat;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Tool;
import dev.segue.v1.ToolChoice;
import java.util.function.BiFunction;

/** Reads the options that say what form a reply takes. */
final class Formats {
    private static final String ANY_OBJECT = "{\"type\":\"object\"}";

    private Formats() {}

    /** From {@code response_format}, {@code tools}, {@code tool_choice} and {@code parallel_tool_calls}. */
    static ReplyFormat reply(Field request) {
        return read(request, request.get("response_format"), Field::get);
    }

    /** The same for the Responses API, where a schema or a function is not inside an object of its own. */
    static ReplyFormat response(Field request) {
        return read(request, request.get("text").get("format"), (holder, _) -> holder);
    }

    private static ReplyFormat read(Field request, Field textFormat, BiFunction<Field, String, Field> inner) {
        ReplyFormat.Builder format = ReplyFormat.newBuilder();
        textFormat.optional(given -> schema(given, inner)).ifPresent(format::setJsonSchema);
        request.get("tools").items().forEach(tool -> format.addTools(tool(function(tool, inner))));
        choose(request.get("tool_choice"), format, inner);
        boolean parallel =
                request.get("parallel_tool_calls").optional(Field::flag).orElse(true);
        return format.setSingleToolCall(!parallel).build();
    }

    /** Chat calls the raw format {@code pcm16}, and speech calls it {@code pcm}. Both take both. */
    static AudioFormat audio(Field name) {
        return AudioFormat.named(name.text().equals("pcm16") ? "pcm" : name.text())
                .orElseThrow(() -> name.mustBe("mp3, opus, aac, flac, wav, pcm or pcm16"));
    }

    private static String schema(Field format, BiFunction<Field, String, Field> inner) {
        Field type = format.get("type");
        return switch (type.text()) {
            case "text" -> "";
            case "json_object" ->
                format.get("schema").optional(Field::objectText).orElse(ANY_OBJECT);
            case "json_schema" ->
                inner.apply(format, "json_schema").get("schema").objectText();
            default -> throw type.mustBe("text, json_object or json_schema");
        };
    }

    private static Tool tool(Field function) {
        return Tool.newBuilder()
                .setName(function.get("name").text())
                .setDescription(function.get("description").textOr(""))
                .setParametersSchema(
                        function.get("parameters").optional(Field::objectText).orElse(""))
                .build();
    }

    private static void choose(Field choice, ReplyFormat.Builder format, BiFunction<Field, String, Field> inner) {
        if (choice.json().isObject()) {
            format.setToolChoice(ToolChoice.TOOL_CHOICE_REQUIRED)
                    .setRequiredTool(function(choice, inner).get("name").text());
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
        return function(holder, Field::get);
    }

    private static Field function(Field holder, BiFunction<Field, String, Field> inner) {
        Field type = holder.get("type");
        if (!type.textOr("function").equals("function")) {
            throw type.mustBe("function");
        }
        return inner.apply(holder, "function");
    }
}
