package dev.segue.text.external;

import com.google.protobuf.ByteString;
import dev.segue.deployment.backend.Limits;
import dev.segue.kit.Call;
import dev.segue.proto.SegueException;
import dev.segue.relay.EngineEvents;
import dev.segue.text.format.ReplyParser;
import dev.segue.text.reply.ReasoningFilter;
import dev.segue.v1.FinishReason;
import dev.segue.v1.PromptLeased;
import dev.segue.v1.ThinkFinish;
import dev.segue.v1.ThinkResponse;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.ThinkStep;
import dev.segue.v1.ToolChoice;
import dev.segue.v1.Usage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Relays one reply from an engine's events to a call's steps. The engine would go on computing anyway, so only speech,
 * which is large, waits for credit.
 */
public final class ReplyRelay {
    public static final int MAX_TEXT_EVENT_BYTES = 1 << 20;
    /** No token is this long, so an engine that sends more for each token of the cap has ignored the cap. */
    private static final int MAX_TOKEN_BYTES = 1024;

    /** Five seconds of speech, far below gRPC's cap on a message. */
    private static final int MAX_STEP_PCM_BYTES = 240_000;

    private final Call<?, ThinkResponse> call;
    private final ThinkStart start;
    private final ReplyParser parser;
    private final ReasoningFilter reasoning;
    private final SpeechDecoder speech;
    private final EngineCalls calls;
    private final Usage.Builder usage = Usage.newBuilder();
    private long bytesLeft;
    private int deltas;
    private boolean saidAny;
    private @Nullable Boolean textIsTranscript;
    private @Nullable FinishReason reason;

    /** The parser finds the calls that a model writes as text, where the engine does not. */
    public ReplyRelay(Call<?, ThinkResponse> call, ThinkInput input, ReplyParser parser, Limits limits) {
        this.call = call;
        this.start = input.start();
        this.parser = parser;
        this.calls = new EngineCalls(start.getFormat());
        this.reasoning = start.hasPrompt()
                ? ReasoningFilter.forRelayedCompletion(start.getPrompt())
                : ReasoningFilter.forRelayedChat();
        this.speech = new SpeechDecoder(limits.maxOutputAudioS());
        this.bytesLeft = (long) input.cap() * MAX_TOKEN_BYTES;
    }

    /** Waits for the first event, since some engines refuse a request only there. */
    public static JsonNode firstOf(EngineEvents events) {
        return events.next().orElseThrow(ReplyRelay::cutOff);
    }

    public static ThinkResponse leased(int promptTokens) {
        return ThinkResponse.newBuilder()
                .setLeased(PromptLeased.newBuilder().setPromptTokens(promptTokens))
                .build();
    }

    /** Sends {@code leased} and the steps. Returns the finish, to be sent once the engine has been let go. */
    public ThinkResponse run(JsonNode first, EngineEvents events, int promptTokens) {
        call.send(leased(promptTokens));
        usage.setPromptTokens(promptTokens);
        for (Optional<JsonNode> event = Optional.of(first); event.isPresent(); event = events.next()) {
            read(event.get());
            if (bytesLeft < 0 || speech.cut()) {
                reason = FinishReason.FINISH_REASON_LENGTH;
                break;
            }
        }
        if (reason == null && !events.sawDone()) {
            throw cutOff();
        }
        send(step(parser.accept(reasoning.finish())));
        send(step(parser.finish()));
        if (usage.getCompletionTokens() == 0) {
            usage.setCompletionTokens(deltas);
        }
        return ThinkResponse.newBuilder()
                .setFinish(
                        ThinkFinish.newBuilder().setFinishReason(finishReason()).setUsage(usage))
                .build();
    }

    private void read(JsonNode event) {
        JsonNode choice = event.path("choices").path(0);
        JsonNode delta = choice.has("delta") ? choice.path("delta") : choice.path("message");
        String text = text(choice, delta);
        ThinkStep.Builder step = step(parser.accept(reasoning.accept(text)));
        delta.path("tool_calls").forEach(each -> calls.read(each).ifPresent(step::addToolCalls));
        deltas += text.isEmpty() && step.getToolCallsCount() == 0 ? 0 : 1;
        bytesLeft -= step.build().getSerializedSize();
        send(step);

        ByteString pcm =
                speech.accept(start.hasVoice() ? delta.at("/audio/data").stringValue("") : "");
        for (int at = 0; at < pcm.size(); at += MAX_STEP_PCM_BYTES) {
            call.awaitCredit(0);
            send(ThinkStep.newBuilder().setPcm(pcm.substring(at, Math.min(pcm.size(), at + MAX_STEP_PCM_BYTES))));
        }
        readFinish(choice.path("finish_reason").stringValue(""));
        if (event.path("usage").isObject()) {
            int cached = event.at("/timings/cache_n").asInt(0);
            usage.setPromptTokens(event.at("/usage/prompt_tokens").asInt(usage.getPromptTokens()))
                    .setCompletionTokens(event.at("/usage/completion_tokens").asInt(0))
                    .setCachedTokens(event.at("/usage/prompt_tokens_details/cached_tokens")
                            .asInt(cached));
        }
    }

    /** Reasoning has fields of its own, which are not read. A spoken reply may have its words in two, and one is kept. */
    private String text(JsonNode choice, JsonNode delta) {
        String content = delta.path("content").stringValue(choice.path("text").stringValue(""))
                + delta.path("refusal").stringValue("");
        String transcript = delta.at("/audio/transcript").stringValue("");
        if (textIsTranscript == null && !(content + transcript).isEmpty()) {
            textIsTranscript = content.isEmpty();
        }
        return Boolean.TRUE.equals(textIsTranscript) ? transcript : content;
    }

    private void readFinish(String finish) {
        switch (finish) {
            case "" -> {}
            case "length" -> reason = FinishReason.FINISH_REASON_LENGTH;
            case "abort", "error" ->
                throw SegueException.unavailable("The engine ended the reply with " + finish + ".");
            case "content_filter" -> throw SegueException.invalid("", "The engine's content filter ended the reply.");
            default -> reason = FinishReason.FINISH_REASON_STOP;
        }
    }

    /** Servers drop options that they lack without a word. That must not pass for a reply that was asked for. */
    private FinishReason finishReason() {
        if (reason == FinishReason.FINISH_REASON_LENGTH) {
            return FinishReason.FINISH_REASON_LENGTH;
        }
        if (calls.any() || parser.calledTool()) {
            return FinishReason.FINISH_REASON_TOOL_CALLS;
        }
        if (start.getFormat().getToolChoice() == ToolChoice.TOOL_CHOICE_REQUIRED && !start.getPrefillOnly()) {
            throw SegueException.unsupported("tool_choice", "The engine ignored tool_choice and called no tool.");
        }
        if (start.hasVoice() && saidAny && !speech.heardAny()) {
            throw SegueException.unsupported(
                    "voice", "The engine sent no speech, although its stage has speaks: true.");
        }
        return FinishReason.FINISH_REASON_STOP;
    }

    private static ThinkStep.Builder step(ReplyParser.Piece piece) {
        return ThinkStep.newBuilder().setText(piece.text()).addAllToolCalls(piece.toolCalls());
    }

    private void send(ThinkStep.Builder step) {
        saidAny |= step.getText().codePoints().anyMatch(Character::isLetterOrDigit);
        if (!start.getPrefillOnly() && step.build().getSerializedSize() > 0) {
            call.send(ThinkResponse.newBuilder().setStep(step).build());
        }
    }

    private static SegueException cutOff() {
        return SegueException.unavailable("The engine's stream ended before the reply did.");
    }
}
