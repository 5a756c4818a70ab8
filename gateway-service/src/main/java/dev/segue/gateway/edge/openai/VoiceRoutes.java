package dev.segue.gateway.edge.openai;

import com.google.protobuf.ByteString;
import dev.segue.gateway.edge.http.Form;
import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.edge.http.Json;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.RequestIds;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.gateway.voices.UploadedVoice;
import dev.segue.gateway.voices.VoiceShelf;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Voice;
import java.time.Instant;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code /v1/audio/voices}: the talker's own voices, and those that the caller's key has uploaded. */
record VoiceRoutes(VoiceShelf shelf) {
    private static final int MAX_LABEL_CHARS = 256;

    /** In the shape that Open WebUI asks for. OpenAI has no list. */
    void list(HttpCall call) {
        Pipeline pipeline = call.pipeline(call.queryParam("model"));
        ObjectNode list = Json.object();
        ArrayNode voices = list.putArray("voices");
        pipeline.voices().forEach(name -> voices.addObject().put("id", name).put("name", name));
        if (pipeline.clones()) {
            shelf.list(call.team().name()).forEach(voice -> voices.add(describe(voice)));
        }
        call.send(list);
    }

    /** A talker judges the recording by getting ready to speak with it. */
    void create(HttpCall call) {
        Form form = call.body().form(VoiceShelf.MAX_FILE_BYTES);
        Pipeline pipeline = call.pipeline(form.text("model"));
        ByteString recording = form.file("audio_sample");
        var voice = new UploadedVoice(
                RequestIds.fresh("voice_"),
                label(form, "name"),
                label(form, "consent"),
                Instant.now().getEpochSecond(),
                () -> recording);
        if (voice.name().isEmpty()) {
            throw SegueException.invalid("name", "The form needs a name for the voice.");
        }
        GenerateRequest.Builder silence = GenerateRequest.newBuilder()
                .setSay(" ")
                .setVoice(Voice.newBuilder().setName(voice.id()));
        shelf.add(call.team().name(), voice, () -> {
            if (ReplyReader.accepted(pipeline, call, silence, TurnOptions.WHOLE)
                            .whole()
                            .getFinishReason()
                    == FinishReason.FINISH_REASON_ABORT) {
                throw SegueException.unavailable("The request was aborted, and the voice was not kept.");
            }
        });
        call.send(describe(voice));
    }

    void delete(HttpCall call) {
        String id = call.pathVariable("id");
        if (!shelf.delete(call.team().name(), id)) {
            throw new SegueException(FailureCode.FAILURE_CODE_NOT_FOUND, "This key has no such voice.");
        }
        call.send(Json.object().put("id", id).put("object", "audio.voice").put("deleted", true));
    }

    private static String label(Form form, String name) {
        String text = form.text(name);
        if (text.length() > MAX_LABEL_CHARS) {
            throw SegueException.invalid(name, "%s may have up to %d characters.".formatted(name, MAX_LABEL_CHARS));
        }
        return text;
    }

    private static ObjectNode describe(UploadedVoice voice) {
        return Json.object()
                .put("id", voice.id())
                .put("object", "audio.voice")
                .put("name", voice.name())
                .put("created_at", voice.createdS());
    }
}
