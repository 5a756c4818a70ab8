package dev.segue.gateway.edge.openai;

import dev.segue.deployment.plan.Plan;
import dev.segue.gateway.edge.http.Field;
import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.edge.http.Json;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.media.AudioFormat;
import dev.segue.v1.End;
import dev.segue.v1.GenerateRequest;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** {@code POST /v1/chat/completions}. */
record ChatRoute(Plan plan, SpokenReplies replies, ImageLinks links) implements Consumer<HttpCall> {
    @Override
    public void accept(HttpCall call) {
        Field body = JsonBody.read(call, plan);
        Pipeline pipeline = call.pipeline(body.get("model").textOr(""));
        SpokenReplies.Shelf spoken = replies.of(call.team().name());
        SharedOptions.refuseWhatCannotBeGiven(body);
        boolean stream = body.get("stream").flag();
        boolean includeUsage = body.get("stream_options").get("include_usage").flag();
        Optional<AudioFormat> audioFormat = audioFormat(body, stream);
        GenerateRequest.Builder request = GenerateRequest.newBuilder()
                .setSampling(SharedOptions.sampling(body))
                .setFormat(Formats.reply(body))
                .setEnableThinking(body.get("chat_template_kwargs")
                        .get("enable_thinking")
                        .or(body.get("enable_thinking"))
                        .flag());
        audioFormat.ifPresent(_ -> request.setVoice(SharedOptions.voice(body.get("audio"))));
        request.setConversation(new Messages(spoken, links.fetcherFor(call, pipeline)).read(body.get("messages")));

        ReplyReader answer = ReplyReader.accepted(pipeline, call, request, ReplyReader.options(pipeline, stream));
        String object = stream ? "chat.completion.chunk" : "chat.completion";
        Envelope envelope = Envelope.fresh("chatcmpl-", object, pipeline.name());
        try (ChatMessage message = new ChatMessage(spoken, audioFormat)) {
            if (stream) {
                EventStream.serve(call, events -> stream(answer, message, envelope, events, includeUsage));
            } else {
                End end = answer.whole();
                call.send(envelope.whole(Json.object().set("message", message.whole(end)), end));
            }
        }
    }

    private static void stream(
            ReplyReader answer, ChatMessage message, Envelope envelope, EventStream events, boolean includeUsage) {
        if (answer.comesInPieces()) {
            Consumer<ObjectNode> send = delta -> events.send(envelope.unfinished(delta(delta)));
            send.accept(message.opening());
            End end = answer.relay(event -> message.delta(event).ifPresent(send));
            message.closing(end).ifPresent(send);
            envelope.finishStream(events, delta(Json.object()), end, includeUsage);
        } else {
            End end = answer.whole();
            envelope.finishStream(events, delta(message.wholeAsDelta(end)), end, includeUsage);
        }
    }

    private static ObjectNode delta(ObjectNode delta) {
        return Json.object().set("delta", delta);
    }

    /** Empty unless {@code modalities} asks for speech. */
    private static Optional<AudioFormat> audioFormat(Field body, boolean stream) {
        boolean speaks = false;
        for (Field modality : body.get("modalities").items()) {
            switch (modality.text()) {
                case "text" -> {}
                case "audio" -> speaks = true;
                default -> throw modality.mustBe("text or audio");
            }
        }
        if (!speaks) {
            return Optional.empty();
        }
        return body.get("audio")
                .get("format")
                .optional(Formats::audio)
                .or(() -> Optional.of(stream ? AudioFormat.PCM : AudioFormat.WAV));
    }
}
