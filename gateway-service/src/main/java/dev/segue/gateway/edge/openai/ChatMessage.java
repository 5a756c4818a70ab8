package dev.segue.gateway.edge.openai;

import dev.segue.gateway.edge.http.Json;
import dev.segue.media.AudioFormat;
import dev.segue.v1.End;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.ToolCall;
import dev.segue.v1.ToolCallDelta;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The assistant's message in one chat completion, whole or as deltas. The words of a spoken reply are its audio's
 * transcript, not its content.
 *
 * <p>The SDKs merge deltas by joining strings and adding numbers, so whatever is not a piece is sent exactly once.
 */
final class ChatMessage implements AutoCloseable {
    private final SpokenReplies.Shelf spoken;
    private final @Nullable AudioFormat format;
    private SpokenReplies.@Nullable Ticket ticket;
    private @Nullable AudioPieces pieces;
    private int toolCalls;

    /** With a {@code format}, the reply is spoken. */
    ChatMessage(SpokenReplies.Shelf spoken, Optional<AudioFormat> format) {
        this.spoken = spoken;
        this.format = format.orElse(null);
    }

    ObjectNode whole(End end) {
        ObjectNode message =
                Json.object().put("role", "assistant").putNull("content").putNull("refusal");
        boolean onlyCalls = end.getText().isEmpty() && end.getToolCallsCount() > 0;
        if (format != null && !(onlyCalls && end.getAudio().getPcm().isEmpty())) {
            byte[] file = WholeSpeech.of(end, format);
            audioOf(message).put("data", file).put("transcript", end.getText());
            remember(end);
        } else if (!onlyCalls) {
            message.put("content", end.getText());
        }
        for (ToolCall call : end.getToolCallsList()) {
            ObjectNode json = message.withArrayProperty("tool_calls").addObject();
            introduce(json, call.getId(), call.getName()).put("arguments", call.getArguments());
        }
        return message;
    }

    ObjectNode wholeAsDelta(End end) {
        ObjectNode message = whole(end);
        for (int index = 0; index < end.getToolCallsCount(); index++) {
            message.withObject("/tool_calls/" + index).put("index", index);
        }
        return message;
    }

    ObjectNode opening() {
        return Json.object().put("role", "assistant").put("content", format == null ? "" : null);
    }

    Optional<ObjectNode> delta(GenerateResponse event) {
        ObjectNode delta = Json.object();
        if (event.hasToolCall()) {
            addToolCall(delta, event.getToolCall());
        } else if (event.hasText() && format == null) {
            delta.put("content", event.getText());
        } else if (event.hasText()) {
            audioOf(delta).put("transcript", event.getText());
        } else if (event.hasAudio() && format != null) {
            if (pieces == null) {
                pieces = new AudioPieces(format);
            }
            addSound(delta, pieces.next(event.getAudio().getPcm()));
        }
        return delta.isEmpty() ? Optional.empty() : Optional.of(delta);
    }

    /** The audio that is still in the encoder, if any. */
    Optional<ObjectNode> closing(End end) {
        ObjectNode delta = Json.object();
        if (pieces != null) {
            addSound(delta, pieces.last());
        }
        remember(end);
        return delta.isEmpty() ? Optional.empty() : Optional.of(delta);
    }

    @Override
    public void close() {
        if (pieces != null) {
            pieces.close();
        }
    }

    private void addToolCall(ObjectNode delta, ToolCallDelta call) {
        ObjectNode json = delta.putArray("tool_calls").addObject().put("index", call.getIndex());
        boolean isNew = call.getIndex() >= toolCalls;
        toolCalls = Math.max(toolCalls, call.getIndex() + 1);
        ObjectNode function = isNew ? introduce(json, call.getId(), call.getName()) : json.putObject("function");
        function.put("arguments", call.getArguments());
    }

    /** Returns the call's {@code function}. */
    private static ObjectNode introduce(ObjectNode call, String id, String name) {
        return call.put("id", id).put("type", "function").putObject("function").put("name", name);
    }

    private void addSound(ObjectNode delta, byte[] piece) {
        if (piece.length > 0) {
            audioOf(delta).put("data", piece);
        }
    }

    /** The first holds all four fields, so that the merged message has them however the reply goes on. */
    private ObjectNode audioOf(ObjectNode message) {
        ObjectNode audio = message.putObject("audio");
        if (ticket == null) {
            ticket = spoken.issue();
            audio.put("id", ticket.id())
                    .put("expires_at", ticket.expiresAtS())
                    .put("transcript", "")
                    .put("data", "");
        }
        return audio;
    }

    private void remember(End end) {
        if (ticket != null) {
            spoken.remember(ticket, end.getText());
        }
    }
}
