package dev.segue.gateway.edge.openai;

import dev.segue.deployment.plan.Plan;
import dev.segue.gateway.edge.http.Field;
import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.RequestIds;
import dev.segue.operations.memory.RecentCache;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.End;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Role;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** {@code POST /v1/responses}. */
final class ResponsesRoute implements Consumer<HttpCall> {
    /** One key cannot continue another's conversation. */
    private record Name(String key, String id) {}

    private static final int STORE_BYTES = 16 << 20;

    /** What an entry and each of its messages take beside their bytes. */
    private static final int OBJECT_BYTES = 256;

    private final Plan plan;
    private final ImageLinks links;
    private final RecentCache<Name, Conversation> stored = new RecentCache<>(
            STORE_BYTES, (_, kept) -> kept.getSerializedSize() + OBJECT_BYTES * (1 + kept.getMessagesCount()));

    ResponsesRoute(Plan plan, ImageLinks links) {
        this.plan = plan;
        this.links = links;
    }

    @Override
    public void accept(HttpCall call) {
        Field body = JsonBody.read(call, plan);
        Pipeline pipeline = call.pipeline(body.get("model").textOr(""));
        for (String option : List.of("background", "conversation", "prompt", "top_logprobs")) {
            SharedOptions.refuseIfAsked(body.get(option), "Leave it out.");
        }
        boolean stream = body.get("stream").flag();
        boolean store = body.get("store").optional(Field::flag).orElse(true);
        Conversation.Builder conversation = body
                .get("previous_response_id")
                .optional(id -> earlier(call, id))
                .orElse(Conversation.getDefaultInstance())
                .toBuilder();
        new ResponseInput(links.fetcherFor(call, pipeline)).addTo(conversation, body.get("input"));
        GenerateRequest.Builder request = GenerateRequest.newBuilder()
                .setConversation(conversation)
                .setSampling(SharedOptions.sampling(body))
                .setFormat(Formats.response(body));
        body.get("max_output_tokens")
                .optional(cap -> cap.wholeNumberFrom(1))
                .ifPresent(request.getSamplingBuilder()::setMaxNewTokens);
        body.get("instructions")
                .optional(Field::text)
                .filter(text -> !text.isEmpty())
                .ifPresent(text -> request.getConversationBuilder()
                        .addMessagesBuilder(0)
                        .setRole(Role.ROLE_SYSTEM)
                        .addPartsBuilder()
                        .setText(text));
        ReplyReader answer = ReplyReader.accepted(pipeline, call, request, ReplyReader.options(pipeline, stream));
        String id = RequestIds.fresh("resp_");
        Function<ResponseDraft, ObjectNode> write = draft -> {
            End end = stream && answer.comesInPieces() ? answer.relay(draft::add) : draft.addWhole(answer.whole());
            if (store) {
                stored.put(
                        new Name(call.team().name(), id),
                        conversation.addMessages(said(end)).build());
            }
            return draft.end(end);
        };
        if (stream) {
            EventStream.serve(call, events -> {
                ResponseDraft draft = new ResponseDraft(id, pipeline.name(), body, events::sendNamed);
                try {
                    var _ = write.apply(draft);
                } catch (SegueException e) {
                    draft.fail(e.failure());
                }
            });
        } else {
            call.send(write.apply(new ResponseDraft(id, pipeline.name(), body, _ -> {})));
        }
    }

    private Conversation earlier(HttpCall call, Field id) {
        return stored.get(new Name(call.team().name(), id.text()))
                .orElseThrow(() -> id.wrong(
                        "is unknown to this gateway, or no longer kept. Send the whole conversation as input"));
    }

    /** A call that was broken off cannot be answered, so it is left out. */
    private static Message.Builder said(End end) {
        Message.Builder message = Message.newBuilder().setRole(Role.ROLE_ASSISTANT);
        if (end.getFinishReason() == FinishReason.FINISH_REASON_TOOL_CALLS) {
            message.addAllToolCalls(end.getToolCallsList());
        }
        return end.getText().isEmpty() && message.getToolCallsCount() > 0
                ? message
                : message.addParts(Part.newBuilder().setText(end.getText()));
    }
}
