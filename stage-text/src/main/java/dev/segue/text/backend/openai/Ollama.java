package dev.segue.text.backend.openai;

import dev.segue.proto.SegueException;
import dev.segue.relay.EngineClient;
import dev.segue.relay.EngineJson;
import dev.segue.text.external.EngineCalls;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.ThinkStart;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Ollama's own API, in OpenAI's terms. Its OpenAI routes cut a long prompt without a word and template a completion's
 * prompt again, and only its own can be told not to.
 */
final class Ollama {
    /** Under a base URL that ends in /v1. */
    private static final String API = "/../api/";

    private static final Map<String, String> OPTIONS = Map.of(
            "max_tokens",
            "num_predict",
            "temperature",
            "temperature",
            "top_p",
            "top_p",
            "top_k",
            "top_k",
            "min_p",
            "min_p",
            "presence_penalty",
            "presence_penalty",
            "frequency_penalty",
            "frequency_penalty",
            "repetition_penalty",
            "repeat_penalty",
            "seed",
            "seed",
            "stop",
            "stop");

    private Ollama() {}

    static boolean isBehind(EngineClient client) {
        return client.tryGet(API + "version")
                        .filter(json -> json.path("version").isString())
                        .isPresent()
                && client.tryGet(API + "ps").filter(json -> json.has("models")).isPresent();
    }

    /** Rewrites an OpenAI request in place, and returns its path. */
    static String translate(ObjectNode json, ThinkStart start) {
        ObjectNode asked = json.deepCopy();
        json.retain("model", "stream", "prompt", "messages", "tools")
                .put("truncate", false)
                .put("shift", false);
        ObjectNode options = json.putObject("options");
        OPTIONS.forEach((theirs, own) -> asked.optional(theirs).ifPresent(value -> options.set(own, value)));
        asked.optional("response_format")
                .ifPresent(format -> json.set(
                        "format",
                        format.has("json_schema") ? format.at("/json_schema/schema") : json.stringNode("json")));
        if (start.hasPrompt()) {
            json.put("raw", true);
            return API + "generate";
        }
        json.put("think", start.getEnableThinking());
        json.path("messages").forEach(message -> translateMessage((ObjectNode) message));
        // It has no tool_choice, so it is offered only what it may call.
        ReplyFormat format = start.getFormat();
        json.withArrayProperty("tools")
                .removeIf(tool ->
                        !EngineCalls.mayCall(format, tool.at("/function/name").asString()));
        return API + "chat";
    }

    /** One line of its answer, as a chunk of OpenAI's. */
    static JsonNode chunk(JsonNode line) {
        ObjectNode chunk = EngineJson.object();
        ObjectNode choice = chunk.putArray("choices").addObject();
        ObjectNode delta = choice.putObject("delta")
                .put(
                        "content",
                        line.path("response")
                                .stringValue(line.at("/message/content").stringValue("")));
        for (JsonNode call : line.at("/message/tool_calls")) {
            delta.withArrayProperty("tool_calls")
                    .addObject()
                    .put("index", call.at("/function/index").asInt(0))
                    .put("id", call.path("id").stringValue(""))
                    .set("function", call.path("function"));
        }
        if (line.path("done").asBoolean(false)) {
            choice.put("finish_reason", line.path("done_reason").stringValue("stop"));
            chunk.putObject("usage")
                    .put("prompt_tokens", line.path("prompt_eval_count").asInt(0))
                    .put("completion_tokens", line.path("eval_count").asInt(0));
        }
        return chunk;
    }

    /** A message is one text and a list of images, and a call's arguments are an object. */
    private static void translateMessage(ObjectNode message) {
        if (message.get("content") instanceof ArrayNode parts) {
            message.put(
                    "content",
                    parts.valueStream()
                            .filter(part -> part.has("text"))
                            .map(part -> part.get("text").asString())
                            .collect(Collectors.joining("\n")));
            parts.findValuesAsString("url")
                    .forEach(url -> message.withArrayProperty("images").add(url.substring(url.indexOf(',') + 1)));
        }
        for (JsonNode call : message.path("tool_calls")) {
            ObjectNode function = (ObjectNode) call.get("function");
            function.set(
                    "arguments",
                    EngineJson.parse(function.get("arguments").asString().getBytes(StandardCharsets.UTF_8))
                            .filter(JsonNode::isObject)
                            .orElseThrow(() -> SegueException.invalid(
                                    "messages", "Ollama takes a tool call's arguments only as a JSON object.")));
        }
    }
}
