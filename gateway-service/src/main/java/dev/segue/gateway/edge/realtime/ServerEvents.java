package dev.segue.gateway.edge.realtime;

import dev.segue.gateway.edge.http.Json;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.Failure;
import dev.segue.v1.IdleTimeout;
import dev.segue.v1.ItemHeard;
import dev.segue.v1.ItemHearing;
import dev.segue.v1.ItemTruncated;
import dev.segue.v1.PlacedItem;
import dev.segue.v1.Refusal;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.SpeechMark;
import dev.segue.v1.Transcript;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** Tells a session's events in the protocol's words. For the one thread that writes to the socket. */
final class ServerEvents {
    private static final String TRANSCRIPTION = "conversation.item.input_audio_transcription.";

    private final Outlet outlet;
    private final Map<String, ResponseEvents> responses = new HashMap<>();

    ServerEvents(Consumer<ObjectNode> write, boolean extended) {
        this.outlet = new Outlet(write, extended);
    }

    void tell(ConverseResponse event) {
        switch (event.getEventCase()) {
            case OPENED -> session("session.created", event.getSessionId(), event.getOpened());
            case CONFIGURED -> session("session.updated", event.getSessionId(), event.getConfigured());
            case SPEECH_STARTED -> speech("started", "audio_start_ms", event.getSpeechStarted());
            case SPEECH_STOPPED -> speech("stopped", "audio_end_ms", event.getSpeechStopped());
            case COMMITTED -> committed(event.getCommitted());
            case CLEARED -> outlet.send("input_audio_buffer.cleared", Json.object());
            case HEARING -> hearing(event.getHearing());
            case HEARD -> heard(event.getHeard());
            case IDLE_TIMEOUT -> timedOut(event.getIdleTimeout());
            case ITEM_ADDED -> {
                if (event.getRequestId().isEmpty()) {
                    added(event.getItemAdded());
                } else {
                    response(event).begin(event.getItemAdded());
                }
            }
            case REPLY_STARTED ->
                responses.put(
                        event.getRequestId(),
                        new ResponseEvents(event.getRequestId(), event.getReplyStarted(), outlet));
            case PIECE -> response(event).pass(event.getPiece());
            case REPLY_ENDED ->
                Objects.requireNonNull(responses.remove(event.getRequestId())).end(event.getReplyEnded());
            case TRUNCATED -> truncated(event.getTruncated());
            case RETRIEVED ->
                outlet.send(
                        "conversation.item.retrieved", Json.object().set("item", ItemJson.write(event.getRetrieved())));
            case DELETED -> outlet.send("conversation.item.deleted", about(event.getDeleted()));
            case REFUSED -> refused(event.getRefused());
            case EVENT_NOT_SET -> {}
        }
    }

    /** Says why the gateway ends the session, or would not begin it. */
    void tellEnd(Failure why) {
        ObjectNode error = Outlet.error(why).putNull("event_id");
        switch (why.getCode()) {
            case FAILURE_CODE_TIMEOUT -> error.put("code", why.getParam());
            case FAILURE_CODE_UNAVAILABLE -> error.put("code", "server_shutting_down");
            case FAILURE_CODE_FULL ->
                error.put("code", why.getParam().equals("max_sessions") ? "too_many_sessions" : "full");
            default -> {}
        }
        outlet.send("error", Json.object().set("error", error));
    }

    private void session(String type, String id, SessionSettings settings) {

        outlet.send(type, Json.object().set("session", SessionJson.of(id, settings)));
    }

    private void speech(String step, String timeField, SpeechMark mark) {
        outlet.send("input_audio_buffer.speech_" + step, about(mark.getItemId()).put(timeField, mark.getAudioMs()));
    }

    private void committed(PlacedItem placed) {
        outlet.send(
                "input_audio_buffer.committed",
                about(placed.getItem().getId()).put("previous_item_id", Outlet.previousId(placed)));
        added(placed);
    }

    private void added(PlacedItem placed) {
        outlet.sendItem("added", placed);
        outlet.sendItem("done", placed);
    }

    private void timedOut(IdleTimeout idle) {
        outlet.send(
                "input_audio_buffer.timeout_triggered",
                about(idle.getItemId())
                        .put("audio_start_ms", idle.getAudioStartMs())
                        .put("audio_end_ms", idle.getAudioEndMs()));
    }

    private void hearing(ItemHearing more) {
        outlet.send(
                TRANSCRIPTION + "delta",
                about(more.getItemId())
                        .put("content_index", more.getPartIndex())
                        .put("delta", more.getText()));
    }

    private void heard(ItemHeard heard) {
        ObjectNode part = about(heard.getItemId()).put("content_index", heard.getPartIndex());
        if (heard.hasFailure()) {
            outlet.send(TRANSCRIPTION + "failed", part.set("error", Outlet.error(heard.getFailure())));
            return;
        }
        Transcript transcript = heard.getTranscript();
        part.put("transcript", transcript.getText())
                .putObject("usage")
                .put("type", "duration")
                .put("seconds", transcript.getDurationS());
        outlet.send(TRANSCRIPTION + "completed", part);
    }

    /** Clients take {@code truncated} for the answer to their own command, so the clock's cut has another name. */
    private void truncated(ItemTruncated cut) {
        ObjectNode fields = about(cut.getItemId())
                .put("content_index", 0)
                .put("audio_end_ms", cut.getAudioEndMs())
                .put("transcript", cut.getText());
        if (cut.getByClock()) {
            outlet.sendExtension("truncated", fields);
        } else {
            outlet.send("conversation.item.truncated", fields);
        }
    }

    private void refused(Refusal refusal) {
        ObjectNode error = Outlet.error(refusal.getFailure())
                .put("event_id", refusal.getEventId().isEmpty() ? null : refusal.getEventId());
        switch (refusal.getReason()) {
            case REFUSAL_REASON_NO_REPLY_TO_CANCEL -> error.put("code", "response_cancel_not_active");
            case REFUSAL_REASON_REPLY_RUNNING -> error.put("code", "conversation_already_has_active_response");
            case REFUSAL_REASON_NO_AUDIO_TO_COMMIT -> error.put("code", "input_audio_buffer_commit_empty");
            case REFUSAL_REASON_DUPLICATE_ITEM -> error.put("code", "item_create_duplicate_item_id");
            case REFUSAL_REASON_UNKNOWN_ITEM ->
                error.put("code", "item_" + refusal.getFailure().getParam() + "_invalid_item_id")
                        .put("param", "item_id");
            case REFUSAL_REASON_UNSPECIFIED, UNRECOGNIZED -> {}
        }
        outlet.send("error", Json.object().set("error", error));
    }

    private ResponseEvents response(ConverseResponse event) {
        return Objects.requireNonNull(responses.get(event.getRequestId()));
    }

    private static ObjectNode about(String itemId) {
        return Json.object().put("item_id", itemId);
    }
}
