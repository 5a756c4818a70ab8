package dev.segue.gateway.edge.openai;

import dev.segue.gateway.edge.http.Field;
import dev.segue.gateway.edge.http.Json;
import dev.segue.gateway.turn.RequestIds;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.ToolCall;
import dev.segue.v1.ToolCallDelta;
import dev.segue.v1.Usage;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** One response of the Responses API as it is written, and the events that tell of it. */
final class ResponseDraft {
    private record Output(int index, ObjectNode item, StringBuilder written) {}

    /** The key of the text among the indices of the calls. */
    private static final int MESSAGE = -1;

    private final ObjectNode response;
    private final Consumer<ObjectNode> sink;
    private final Map<Integer, Output> outputs = new LinkedHashMap<>();
    private int sequence;

    /** Announces the response. {@code sink} must have done with each event when it returns. */
    ResponseDraft(String id, String model, Field request, Consumer<ObjectNode> sink) {
        this.sink = sink;
        response = Json.object()
                .put("id", id)
                .put("object", "response")
                .put("created_at", Instant.now().getEpochSecond())
                .put("model", model)
                .put("status", "in_progress")
                .put("tool_choice", "auto")
                .put("parallel_tool_calls", true)
                .putNull("error")
                .putNull("incomplete_details")
                .putNull("usage");
        response.putArray("output");
        response.putArray("tools");
        for (String name : List.of(
                "instructions",
                "max_output_tokens",
                "metadata",
                "parallel_tool_calls",
                "previous_response_id",
                "temperature",
                "text",
                "tool_choice",
                "tools",
                "top_p")) {
            request.get(name).optional(Field::json).ifPresent(value -> response.set(name, value));
        }
        send("created", Json.object().set("response", response));
        send("in_progress", Json.object().set("response", response));
    }

    void add(GenerateResponse event) {
        if (event.hasText()) {
            write(event.getText());
        } else if (event.hasToolCall()) {
            ToolCallDelta delta = event.getToolCall();
            call(delta.getIndex(), delta.getId(), delta.getName(), delta.getArguments());
        }
    }

    /** For a reply that came with no events. */
    End addWhole(End end) {
        if (!end.getText().isEmpty()) {
            write(end.getText());
        }
        for (int index = 0; index < end.getToolCallsCount(); index++) {
            ToolCall call = end.getToolCalls(index);
            call(index, call.getId(), call.getName(), call.getArguments());
        }
        return end;
    }

    /** Returns the finished response. */
    ObjectNode end(End end) {
        String reason = switch (end.getFinishReason()) {
            case FINISH_REASON_LENGTH -> "max_output_tokens";
            case FINISH_REASON_CONTENT_FILTER -> "content_filter";
            default -> "";
        };
        boolean aborted = end.getFinishReason() == FinishReason.FINISH_REASON_ABORT;
        String status = aborted || !reason.isEmpty() ? "incomplete" : "completed";
        if (outputs.isEmpty()) {
            write("");
        }
        outputs.forEach((key, output) -> close(output, key == MESSAGE, status));
        if (!reason.isEmpty()) {
            response.putObject("incomplete_details").put("reason", reason);
        }
        Usage usage = end.getUsage();
        ObjectNode tokens = response.putObject("usage")
                .put("input_tokens", usage.getPromptTokens())
                .put("output_tokens", usage.getCompletionTokens())
                .put("total_tokens", usage.getPromptTokens() + usage.getCompletionTokens());
        tokens.putObject("input_tokens_details")
                .put("cached_tokens", usage.getCachedTokens())
                .put("cache_write_tokens", 0);
        tokens.putObject("output_tokens_details").put("reasoning_tokens", 0);
        send(status, Json.object().set("response", response.put("status", aborted ? "cancelled" : status)));
        return response;
    }

    void fail(Failure why) {
        response.put("status", "failed")
                .putObject("error")
                .put("code", "server_error")
                .put("message", why.getMessage());
        send("failed", Json.object().set("response", response));
    }

    private void write(String text) {
        Output output = outputs.get(MESSAGE);
        if (output == null) {
            ObjectNode item = Json.object()
                    .put("id", RequestIds.fresh("msg_"))
                    .put("type", "message")
                    .put("role", "assistant");
            item.putArray("content");
            output = open(MESSAGE, item);
            send("content_part.added", inPart(output).set("part", part("")));
        }
        output.written().append(text);
        send("output_text.delta", withoutLogprobs(inPart(output).put("delta", text)));
    }

    private void call(int index, String id, String name, String arguments) {
        Output output = outputs.get(index);
        if (output == null) {
            output = open(
                    index,
                    Json.object()
                            .put("id", RequestIds.fresh("fc_"))
                            .put("type", "function_call")
                            .put("call_id", id)
                            .put("name", name)
                            .put("arguments", ""));
        }
        output.written().append(arguments);
        send("function_call_arguments.delta", inItem(output).put("delta", arguments));
    }

    private Output open(int key, ObjectNode item) {
        Output output = new Output(outputs.size(), item.put("status", "in_progress"), new StringBuilder());
        outputs.put(key, output);
        send(
                "output_item.added",
                Json.object().put("output_index", output.index()).set("item", item));
        return output;
    }

    private void close(Output output, boolean isMessage, String status) {
        String written = output.written().toString();
        ObjectNode item = output.item().put("status", status);
        if (isMessage) {
            item.withArrayProperty("content").add(part(written));
            send("output_text.done", withoutLogprobs(inPart(output).put("text", written)));
            send("content_part.done", inPart(output).set("part", part(written)));
        } else {
            item.put("arguments", written);
            send(
                    "function_call_arguments.done",
                    inItem(output).put("arguments", written).set("name", item.get("name")));
        }
        response.withArrayProperty("output").add(item);
        send(
                "output_item.done",
                Json.object().put("output_index", output.index()).set("item", item));
    }

    private void send(String type, ObjectNode fields) {
        sink.accept(Json.object()
                .put("type", "response." + type)
                .put("sequence_number", sequence++)
                .setAll(fields));
    }

    private static ObjectNode inItem(Output output) {
        return Json.object()
                .put("output_index", output.index())
                .set("item_id", output.item().get("id"));
    }

    private static ObjectNode inPart(Output output) {
        return inItem(output).put("content_index", 0);
    }

    private static ObjectNode part(String text) {
        ObjectNode part = Json.object().put("type", "output_text").put("text", text);
        part.putArray("annotations");
        return part;
    }

    private static ObjectNode withoutLogprobs(ObjectNode event) {
        event.putArray("logprobs");
        return event;
    }
}
