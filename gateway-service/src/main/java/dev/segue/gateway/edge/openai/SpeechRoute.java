package dev.segue.gateway.edge.openai;

import dev.segue.deployment.plan.Plan;
import dev.segue.gateway.edge.http.Field;
import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.edge.http.Json;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.Speech;
import dev.segue.media.AudioEncoder;
import dev.segue.media.AudioFormat;
import dev.segue.v1.End;
import dev.segue.v1.GenerateRequest;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** {@code POST /v1/audio/speech}. The audio is sent as it is made, bare or in events. */
record SpeechRoute(Plan plan) implements Consumer<HttpCall> {
    @Override
    public void accept(HttpCall call) {
        Field body = JsonBody.read(call, plan);
        Pipeline pipeline = call.pipeline(body.get("model").textOr(""));

        AudioFormat format =
                body.get("response_format").optional(Formats::audio).orElse(AudioFormat.MP3);
        Field streamFormat = body.get("stream_format");
        boolean inEvents = switch (streamFormat.textOr("audio")) {
            case "audio" -> false;
            case "sse" -> true;
            default -> throw streamFormat.mustBe("audio or sse");
        };
        GenerateRequest.Builder request =
                GenerateRequest.newBuilder().setSay(body.get("input").text()).setVoice(SharedOptions.voice(body));
        body.get("seed").optional(Field::wholeNumber).ifPresent(request.getSamplingBuilder()::setSeed);

        ReplyReader answer = ReplyReader.accepted(pipeline, call, request, ReplyReader.options(pipeline, true));
        if (inEvents) {
            EventStream.serve(call, events -> sendEvents(answer, format, events));
        } else if (answer.comesInPieces()) {
            sendBare(answer, format, call);
        } else {
            call.send(format.mediaType(), WholeSpeech.of(answer.whole(), format));
        }
    }

    /** Bare audio has no place for an error, so a failure in mid-speech breaks the connection. */
    private static void sendBare(ReplyReader answer, AudioFormat format, HttpCall call) {
        try (AudioEncoder encoder = format.open(Speech.RATE_HZ)) {
            call.open(format.mediaType());
            answer.relay(
                    event -> call.write(encoder.write(event.getAudio().getPcm().toByteArray())));
            call.write(encoder.finish());
        }
    }

    private static void sendEvents(ReplyReader answer, AudioFormat format, EventStream events) {
        Consumer<byte[]> send = piece -> {
            if (piece.length > 0) {
                events.send(Json.object().put("type", "speech.audio.delta").put("audio", piece));
            }
        };
        End end;
        if (answer.comesInPieces()) {
            try (AudioPieces pieces = new AudioPieces(format)) {
                end = answer.relay(
                        event -> send.accept(pieces.next(event.getAudio().getPcm())));
                send.accept(pieces.last());
            }
        } else {
            end = answer.whole();
            send.accept(WholeSpeech.of(end, format));
        }
        ObjectNode done =
                Json.object().put("type", "speech.audio.done").put("finish_reason", Envelope.finishReason(end));
        // Clients expect the field, though a talker has no tokens to count.
        done.putObject("usage").put("input_tokens", 0).put("output_tokens", 0).put("total_tokens", 0);
        events.send(done.set("audio_metadata", Json.of(end.getAudioMetadata())));
    }
}
