package dev.segue.text.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.segue.proto.SegueException;
import dev.segue.relay.EngineJson;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Sampling;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.Tool;
import dev.segue.v1.ToolCall;
import dev.segue.v1.ToolChoice;
import dev.segue.v1.Voice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes a request as OpenAI's chat completions or completions take it, with the extensions that vLLM made common. */
public final class OpenAiRequest {
    /** The API has no default voice, and every server that speaks knows this name. */
    private static final String DEFAULT_VOICE = "alloy";

    private static final float DEFAULT_TEMPERATURE = 0.7f;

    private OpenAiRequest() {}

    /** Under the base URL. */
    public static String path(ThinkStart start) {
        return start.hasPrompt() ? "/completions" : "/chat/completions";
    }

    public static EngineRequestBody body(ThinkStart start, String model, int cap) {
        EngineRequestBody body = new EngineRequestBody();
        ObjectNode json = body.json().put("model", model);
        if (start.hasPrompt()) {
            json.put("prompt", start.getPrompt());
        } else {
            ArrayNode messages = json.putArray("messages");
            start.getConversation().getMessagesList().forEach(each -> message(each, messages.addObject(), body));
            json.putObject("chat_template_kwargs").put("enable_thinking", start.getEnableThinking());
        }
        json.put("max_tokens", cap).put("stream", true);
        json.putObject("stream_options").put("include_usage", true);
        sampling(start.getSampling(), json);
        format(start.getFormat(), json);
        if (start.hasVoice()) {
            voice(start.getVoice(), json);
        }
        return body;
    }

    private static void message(Message message, ObjectNode json, EngineRequestBody body) {
        json.put(
                "role",
                switch (message.getRole()) {
                    case ROLE_SYSTEM -> "system";
                    case ROLE_ASSISTANT -> "assistant";
                    case ROLE_TOOL -> "tool";
                    default -> "user";
                });
        if (message.getPartsList().stream().noneMatch(part -> part.hasImage() || part.hasRecording())) {
            // A text-only model's template may not take a list.
            json.put(
                    "content",
                    message.getPartsList().stream().map(Part::getText).collect(Collectors.joining()));
        } else {
            ArrayNode content = json.putArray("content");
            withTextJoined(message.getPartsList()).forEach(part -> part(part, content.addObject(), body));
        }
        if (!message.getToolCallId().isEmpty()) {
            json.put("tool_call_id", message.getToolCallId());
        }
        for (ToolCall call : message.getToolCallsList()) {
            json.withArrayProperty("tool_calls")
                    .addObject()
                    .put("id", call.getId())
                    .put("type", "function")
                    .putObject("function")
                    .put("name", call.getName())
                    .put("arguments", call.getArguments().isBlank() ? "{}" : call.getArguments());
        }
    }

    /** A template would join them too, and so complete a marker that was split between them. */
    private static List<Part> withTextJoined(List<Part> parts) {
        List<Part> joined = new ArrayList<>();

        StringBuilder text = new StringBuilder();
        for (Part part : parts) {
            if (part.hasImage() || part.hasRecording()) {
                flush(text, joined);
                joined.add(part);
            } else {
                text.append(part.getText());
            }
        }
        flush(text, joined);
        return joined;
    }

    private static void flush(StringBuilder text, List<Part> parts) {
        if (!text.isEmpty()) {
            parts.add(Part.newBuilder().setText(text.toString()).build());
            text.setLength(0);
        }
    }

    private static void part(Part part, ObjectNode json, EngineRequestBody body) {
        if (part.hasImage()) {
            ByteString file = part.getImage().getData();
            ObjectNode image = json.put("type", "image_url").putObject("image_url");
            image.put("url", "data:" + Media.imageType(file) + ";base64," + body.attach(file));
            switch (part.getImage().getDetail()) {
                case IMAGE_DETAIL_LOW -> image.put("detail", "low");
                case IMAGE_DETAIL_HIGH -> image.put("detail", "high");
                default -> {}
            }
        } else if (part.hasRecording()) {
            ByteString file = Media.file(part.getRecording());
            json.put("type", "input_audio")
                    .putObject("input_audio")
                    .put("format", Media.audioFormat(file))
                    .put("data", body.attach(file));
        } else {
            json.put("type", "text").put("text", part.getText());
        }
    }

    private static void sampling(Sampling sampling, ObjectNode json) {
        json.put("temperature", sampling.hasTemperature() ? sampling.getTemperature() : DEFAULT_TEMPERATURE);
        // Several servers have a default of their own below 1.
        json.put("top_p", sampling.hasTopP() ? sampling.getTopP() : 1);
        if (sampling.getTopK() != 0) {
            json.put("top_k", Integer.toUnsignedLong(sampling.getTopK()));
        }
        if (sampling.hasMinP()) {
            json.put("min_p", sampling.getMinP());
        }
        if (sampling.hasPresencePenalty()) {
            json.put("presence_penalty", sampling.getPresencePenalty());
        }
        if (sampling.hasFrequencyPenalty()) {
            json.put("frequency_penalty", sampling.getFrequencyPenalty());
        }
        if (sampling.hasRepetitionPenalty()) {
            json.put("repetition_penalty", sampling.getRepetitionPenalty());
        }
        if (sampling.hasSeed()) {
            json.put("seed", sampling.getSeed());
        }
        if (sampling.getIgnoreEos()) {
            json.put("ignore_eos", true);
        }
        sampling.getStopList().forEach(stop -> json.withArrayProperty("stop").add(stop));
    }

    private static void format(ReplyFormat format, ObjectNode json) {
        if (!format.getJsonSchema().isEmpty()) {
            JsonNode schema = schema(format.getJsonSchema(), "response_format");
            ObjectNode wanted = json.putObject("response_format");
            if (schema.equals(EngineJson.object().put("type", "object"))) {
                wanted.put("type", "json_object");
            } else {
                wanted.put("type", "json_schema")
                        .putObject("json_schema")
                        .put("name", "reply")
                        .set("schema", schema);
            }
        }
        for (Tool tool : format.getToolsList()) {
            String parameters = tool.getParametersSchema().isBlank()
                    ? "{\"type\":\"object\",\"properties\":{}}"
                    : tool.getParametersSchema();
            json.withArrayProperty("tools")
                    .addObject()
                    .put("type", "function")
                    .putObject("function")
                    .put("name", tool.getName())
                    .put("description", tool.getDescription())
                    .set("parameters", schema(parameters, "tools"));
        }
        if (format.getToolsCount() > 0) {
            toolChoice(format, json);
        }
    }

    private static void toolChoice(ReplyFormat format, ObjectNode json) {
        if (format.getToolChoice() != ToolChoice.TOOL_CHOICE_REQUIRED) {
            json.put("tool_choice", format.getToolChoice() == ToolChoice.TOOL_CHOICE_NONE ? "none" : "auto");
        } else if (format.getRequiredTool().isEmpty()) {
            json.put("tool_choice", "required");
        } else {
            json.putObject("tool_choice")
                    .put("type", "function")
                    .putObject("function")
                    .put("name", format.getRequiredTool());
        }
        if (format.getSingleToolCall()) {
            json.put("parallel_tool_calls", false);
        }
    }

    private static void voice(Voice voice, ObjectNode json) {
        json.putArray("modalities").add("text").add("audio");
        ObjectNode audio = json.putObject("audio")
                .put("voice", voice.getName().isEmpty() ? DEFAULT_VOICE : voice.getName())
                .put("format", "pcm16");
        if (voice.hasSpeed() && voice.getSpeed() != 1) {
            audio.put("speed", voice.getSpeed());
        }
    }

    private static JsonNode schema(String text, String param) {
        return EngineJson.parse(text.getBytes(UTF_8))
                .orElseThrow(() -> SegueException.invalid(param, "A schema in " + param + " is not valid JSON."));
    }
}
