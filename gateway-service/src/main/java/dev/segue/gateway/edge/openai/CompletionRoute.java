package dev.segue.gateway.edge.openai;

import dev.segue.deployment.plan.Plan;
import dev.segue.gateway.edge.http.Field;
import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.edge.http.Json;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.proto.SegueException;
import dev.segue.v1.End;
import dev.segue.v1.GenerateRequest;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** {@code POST /v1/completions}, for prompts that the caller has templated. */
record CompletionRoute(Plan plan) implements Consumer<HttpCall> {
    @Override
    public void accept(HttpCall call) {
        Field body = JsonBody.read(call, plan);
        Pipeline pipeline = call.pipeline(body.get("model").textOr(""));
        SharedOptions.refuseWhatCannotBeGiven(body);
        SharedOptions.refuseIfAsked(body.get("tools"), "Use /v1/chat/completions for tools.");
        boolean stream = body.get("stream").flag();
        boolean includeUsage = body.get("stream_options").get("include_usage").flag();
        GenerateRequest.Builder request = GenerateRequest.newBuilder()
                .setPrompt(prompt(body.get("prompt")))
                .setSampling(SharedOptions.sampling(body))
                .setFormat(Formats.reply(body));

        ReplyReader answer = ReplyReader.accepted(pipeline, call, request, ReplyReader.options(pipeline, stream));
        Envelope envelope = Envelope.fresh("cmpl-", "text_completion", pipeline.name());
        if (stream) {
            EventStream.serve(call, events -> stream(answer, envelope, events, includeUsage));
        } else {
            End end = answer.whole();
            call.send(envelope.whole(text(end.getText()), end));
        }
    }

    private static void stream(ReplyReader answer, Envelope envelope, EventStream events, boolean includeUsage) {
        if (answer.comesInPieces()) {
            End end = answer.relay(event -> events.send(envelope.unfinished(text(event.getText()))));
            envelope.finishStream(events, text(""), end, includeUsage);
        } else {
            End end = answer.whole();
            envelope.finishStream(events, text(end.getText()), end, includeUsage);
        }
    }

    /** LangChain sends its one prompt in an array. */
    private static String prompt(Field prompt) {
        List<Field> prompts = prompt.json().isArray() ? prompt.items() : List.of(prompt);
        if (prompts.size() != 1) {
            throw SegueException.unsupported("prompt", "prompt must be one string, not a batch or token ids.");
        }
        return prompts.getFirst().text();
    }

    private static ObjectNode text(String text) {
        return Json.object().put("text", text);
    }
}
