package dev.segue.gateway.edge.realtime;

import dev.segue.gateway.edge.http.Json;
import dev.segue.v1.Item;
import dev.segue.v1.ItemStatus;
import dev.segue.v1.PlacedItem;
import dev.segue.v1.ReplyEnded;
import dev.segue.v1.ReplyPiece;
import dev.segue.v1.ReplyStarted;
import dev.segue.v1.SpokenWord;
import dev.segue.v1.ToolCall;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The events of one response, from {@code response.created} to {@code response.done}. */
final class ResponseEvents {
    private record Output(int index, Item item) {
        Optional<ToolCall> call() {
            return item.getMessage().getToolCallsList().stream().findFirst();
        }
    }

    private final String id;
    private final ReplyStarted started;
    private final Outlet outlet;
    private final Map<String, Output> outputs = new HashMap<>();

    /** Announces the response. */
    ResponseEvents(String id, ReplyStarted started, Outlet outlet) {
        this.id = id;
        this.started = started;
        this.outlet = outlet;
        outlet.send("response.created", Json.object().set("response", response("in_progress")));
    }

    void begin(PlacedItem placed) {
        Output output = new Output(outputs.size(), placed.getItem());
        outputs.put(placed.getItem().getId(), output);
        outlet.send("response.output_item.added", inResponse(output).set("item", ItemJson.write(placed.getItem())));
        tellConversation("added", placed);
        if (output.call().isEmpty()) {
            outlet.send("response.content_part.added", inPart(output).set("part", part("")));
        }
    }

    void pass(ReplyPiece piece) {
        Output output = Objects.requireNonNull(outputs.get(piece.getItemId()));
        switch (piece.getPieceCase()) {
            case TEXT -> outlet.send(textEvent("delta"), inPart(output).put("delta", piece.getText()));
            case AUDIO -> {
                words(output, piece.getAudio().getWordsList());
                outlet.send(
                        "response.output_audio.delta",
                        inPart(output).put("delta", piece.getAudio().getPcm().toByteArray()));
            }
            case ARGUMENTS ->
                outlet.send(
                        "response.function_call_arguments.delta", inCall(output).put("delta", piece.getArguments()));
            case PIECE_NOT_SET -> {}
        }
    }

    void end(ReplyEnded ended) {
        ObjectNode response = ResponseEnding.describe(ended, response("completed"));
        for (PlacedItem placed : ended.getItemsList()) {
            Item item = placed.getItem();
            Output output =
                    new Output(Objects.requireNonNull(outputs.get(item.getId())).index(), item);
            output.call().ifPresentOrElse(call -> endCall(output, call), () -> endMessage(output));
            outlet.send("response.output_item.done", inResponse(output).set("item", ItemJson.write(item)));
            tellConversation("done", placed);
            response.withArrayProperty("output").add(ItemJson.write(item));
        }
        outlet.send("response.done", Json.object().set("response", response));
    }

    private void tellConversation(String step, PlacedItem placed) {
        if (!started.getOutOfBand()) {
            outlet.sendItem(step, placed);
        }
    }

    /** Clients run a tool on this event, so a call that was broken off does not get it. */
    private void endCall(Output output, ToolCall call) {
        if (output.item().getStatus() == ItemStatus.ITEM_STATUS_COMPLETED) {
            outlet.send(
                    "response.function_call_arguments.done",
                    inCall(output).put("name", call.getName()).put("arguments", call.getArguments()));
        }
    }

    private void endMessage(Output output) {
        String text = output.item().getMessage().getParts(0).getText();
        if (started.getSpoken()) {
            outlet.send("response.output_audio.done", inPart(output));
        }
        outlet.send(textEvent("done"), inPart(output).put(textField(), text));
        outlet.send("response.content_part.done", inPart(output).set("part", part(text)));
    }

    private void words(Output output, List<SpokenWord> starting) {
        if (!starting.isEmpty()) {
            ObjectNode event = inPart(output);
            ArrayNode words = event.putArray("words");
            for (SpokenWord word : starting) {
                words.addObject()
                        .put("text", word.getText())
                        .put("text_start", word.getTextStart())
                        .put("text_end", word.getTextEnd())
                        .put("start_ms", ResponseEnding.millis(word.getStartS()))
                        .put("end_ms", ResponseEnding.millis(word.getEndS()));
            }
            outlet.sendExtension("words", event);
        }
    }

    private ObjectNode response(String status) {
        ObjectNode response = Json.object()
                .put("id", id)
                .put("object", "realtime.response")
                .put("conversation_id", started.getOutOfBand() ? null : outlet.conversationId())
                .put("status", status)
                .putNull("status_details")
                .putNull("usage")
                .putNull("metadata");
        response.putArray("output");
        response.putArray("output_modalities").add(started.getSpoken() ? "audio" : "text");
        started.getMetadataMap()
                .forEach((key, json) -> response.withObjectProperty("metadata")
                        .set(key, JsonMapper.shared().readTree(json)));
        return response;
    }

    private ObjectNode part(String text) {
        return Json.object().put("type", started.getSpoken() ? "audio" : "text").put(textField(), text);
    }

    private String textEvent(String step) {
        return (started.getSpoken() ? "response.output_audio_transcript." : "response.output_text.") + step;
    }

    private String textField() {
        return started.getSpoken() ? "transcript" : "text";
    }

    private ObjectNode inResponse(Output output) {
        return Json.object().put("response_id", id).put("output_index", output.index());
    }

    private ObjectNode inPart(Output output) {
        return inResponse(output).put("item_id", output.item().getId()).put("content_index", 0);
    }

    private ObjectNode inCall(Output output) {
        return inResponse(output)
                .put("item_id", output.item().getId())
                .put("call_id", output.call().orElseThrow().getId());
    }
}
