package dev.segue.gateway.edge.openai;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.plan.Plan;
import dev.segue.gateway.edge.http.Form;
import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.edge.http.Json;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.proto.SegueException;
import dev.segue.v1.End;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Recording;
import dev.segue.v1.Transcript;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** {@code POST /v1/audio/transcriptions}, and {@code /v1/audio/translations} if it {@code translates}. */
record TranscriptionRoute(Plan plan, boolean translates) implements Consumer<HttpCall> {
    @Override
    public void accept(HttpCall call) {
        Form form = call.body().form(maxFileBytes());
        Pipeline pipeline = call.pipeline(form.text("model"));
        refuseWhatCannotBeGiven(form);
        TranscriptFormat format = TranscriptFormat.named(form.text("response_format"));
        boolean wordTimes = form.list("timestamp_granularities").contains("word");
        if (wordTimes && format != TranscriptFormat.VERBOSE_JSON) {
            throw SegueException.invalid(
                    "timestamp_granularities", "Word times need the response_format verbose_json.");
        }
        boolean stream = stream(form);
        if (stream && format.isTimed()) {
            throw SegueException.unsupported("stream", "A stream has no times. Use the response_format json or text.");
        }
        GenerateRequest.Builder request = GenerateRequest.newBuilder()
                .setTranscribe(Recording.newBuilder()
                        .setFile(form.file("file"))
                        .setLanguage(form.text("language"))
                        .setPrompt(form.text("prompt"))
                        .setTranslate(translates)
                        .setWordTimes(wordTimes));

        TurnOptions options = ReplyReader.options(pipeline, stream);
        ReplyReader answer =
                ReplyReader.accepted(pipeline, call, request, format.isTimed() ? options.withTimestamps() : options);
        if (stream) {
            EventStream.serve(call, events -> sendEvents(answer, events));
        } else {
            End end = answer.whole();
            call.setHeader("X-Finish-Reason", Envelope.finishReason(end));
            call.send(format.mediaType(), format.write(transcript(end), request.getTranscribe()));
        }
    }

    private static void sendEvents(ReplyReader answer, EventStream events) {
        StringBuilder text = new StringBuilder();
        Consumer<Transcript> send = piece -> {
            text.append(piece.getText());
            events.send(Json.object().put("type", "transcript.text.delta").put("delta", piece.getText()));
        };
        End end;
        if (answer.comesInPieces()) {
            end = answer.relay(event -> send.accept(event.getHeard().getTranscript()));
        } else {
            end = answer.whole();
            send.accept(transcript(end));
        }
        events.send(Json.object()
                .put("type", "transcript.text.done")
                .put("text", text.toString())
                .put("finish_reason", Envelope.finishReason(end)));
    }

    /** An aborted request has none. */
    private static Transcript transcript(End end) {
        return end.getTranscriptsList().stream().findFirst().orElse(Transcript.getDefaultInstance());
    }

    /** Without a transcriber the pipeline has the better refusal, so any size is let through to it. */
    private long maxFileBytes() {
        return plan.stages().stream()
                .filter(stage -> stage.role() == StageRole.TRANSCRIBER)
                .mapToLong(stage -> stage.limits().maxInputBytes())
                .max()
                .orElse(Long.MAX_VALUE);
    }

    private static void refuseWhatCannotBeGiven(Form form) {
        if (!Set.of("segment", "word").containsAll(form.list("timestamp_granularities"))) {
            throw SegueException.invalid(
                    "timestamp_granularities", "timestamp_granularities may hold segment and word.");
        }
        for (String option : List.of("include", "known_speaker_names", "known_speaker_references")) {
            if (!form.list(option).isEmpty()) {
                throw SharedOptions.unsupported(option, "Leave it out.");
            }
        }
    }

    private static boolean stream(Form form) {
        return switch (form.text("stream").toLowerCase(Locale.ROOT)) {
            case "true", "1" -> true;
            case "false", "0", "" -> false;
            default -> throw SegueException.invalid("stream", "stream must be true or false.");
        };
    }
}
