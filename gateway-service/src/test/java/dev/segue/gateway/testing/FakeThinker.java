package dev.segue.gateway.testing;

import dev.segue.kit.Call;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Fill;
import dev.segue.v1.FinishReason;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.PromptLeased;
import dev.segue.v1.ThinkFinish;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.ThinkStep;
import dev.segue.v1.ToolCallDelta;
import dev.segue.v1.ToolChoice;
import dev.segue.v1.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Repeats the last message, with its transcripts and view keys, a word to a token. If a tool is required, it calls the
 * first one with {@code {"a":1}} instead.
 */
public final class FakeThinker extends FakeStage<ThinkRequest, ThinkResponse> {
    public static final int PROMPT_TOKENS = 7;
    public static final int CACHED_TOKENS = 2;
    public static final int STRETCH = 400;

    private final List<ThinkStart> starts = new CopyOnWriteArrayList<>();

    public FakeThinker() {
        super(StageMethod.THINK);
    }

    /** What it has been asked so far, oldest first. */
    public List<ThinkStart> starts() {
        return starts;
    }

    @Override
    public void serve(Call<ThinkRequest, ThinkResponse> call) {
        ThinkStart start = call.receive().getStart();
        starts.add(start);
        Map<Integer, String> fills = new HashMap<>();
        for (var next = call.next(); next.isPresent(); next = call.next()) {
            Fill fill = next.get().getFill();
            fills.merge(
                    fill.getPlace(),
                    fill.hasView() ? fill.getView().getKey() : fill.getTranscript(),
                    (a, b) -> a + " " + b);
        }
        emit(
                call,
                ThinkResponse.newBuilder()
                        .setLeased(PromptLeased.newBuilder()
                                .setPromptTokens(PROMPT_TOKENS)
                                .setRenewAtTokens(start.getUntilLimit() ? start.getResumeTokenIdsCount() + STRETCH : 0))
                        .build());
        boolean callsTool = start.getFormat().getToolChoice() == ToolChoice.TOOL_CHOICE_REQUIRED;
        List<ThinkStep.Builder> steps =
                start.getPrefillOnly() ? List.of() : callsTool ? toolCall(start) : words(start, fills);
        int cap = start.getSampling().hasMaxNewTokens() ? start.getSampling().getMaxNewTokens() : Integer.MAX_VALUE;
        int count = Math.min(cap, steps.size());
        for (int token = start.getResumeTokenIdsCount(); token < count; token++) {
            call.awaitCredit(token);
            emit(
                    call,
                    ThinkResponse.newBuilder()
                            .setStep(
                                    steps.get(token).addTokenIds(token).setCachedTokens(token == 0 ? CACHED_TOKENS : 0))
                            .build());
        }
        FinishReason reason = count < steps.size()
                ? FinishReason.FINISH_REASON_LENGTH
                : callsTool ? FinishReason.FINISH_REASON_TOOL_CALLS : FinishReason.FINISH_REASON_STOP;
        var usage = Usage.newBuilder()
                .setPromptTokens(PROMPT_TOKENS)
                .setCachedTokens(CACHED_TOKENS)
                .setCompletionTokens(count);
        emit(
                call,
                ThinkResponse.newBuilder()
                        .setFinish(
                                ThinkFinish.newBuilder().setFinishReason(reason).setUsage(usage))
                        .build());
    }

    private static List<ThinkStep.Builder> toolCall(ThinkStart start) {
        String name = start.getFormat().getTools(0).getName();
        return List.of(
                ThinkStep.newBuilder()
                        .addToolCalls(ToolCallDelta.newBuilder().setName(name).setArguments("{\"a\"")),
                ThinkStep.newBuilder().addToolCalls(ToolCallDelta.newBuilder().setArguments(":1}")));
    }

    private static List<ThinkStep.Builder> words(ThinkStart start, Map<Integer, String> fills) {
        List<String> pieces = new ArrayList<>(List.of(start.getPrompt()));
        int place = 0;
        for (Message message : start.getConversation().getMessagesList()) {
            pieces.clear();
            for (Part part : message.getPartsList()) {
                pieces.add(part.hasText() ? part.getText() : fills.get(place++));
            }
        }
        return List.of(String.join(" ", pieces).split("(?= )")).stream()
                .map(word -> ThinkStep.newBuilder().setText(word))
                .toList();
    }
}
