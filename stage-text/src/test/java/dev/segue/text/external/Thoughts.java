package dev.segue.text.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.protobuf.ByteString;
import dev.segue.harness.HarnessCall;
import dev.segue.harness.StageHarness;
import dev.segue.proto.SegueException;
import dev.segue.v1.CallOpen;
import dev.segue.v1.Conversation;
import dev.segue.v1.Failure;
import dev.segue.v1.Fill;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Role;
import dev.segue.v1.Sampling;
import dev.segue.v1.ThinkFinish;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.ThinkStep;
import dev.segue.v1.ToolCallDelta;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Everything that a thinker sent on one call. */
public record Thoughts(List<ThinkResponse> responses) {
    public static ThinkStart.Builder ask(String question) {
        return ask(Part.newBuilder().setText(question).build());
    }

    public static ThinkStart.Builder ask(Part... parts) {
        return ThinkStart.newBuilder()
                .setSampling(Sampling.newBuilder().setTemperature(0))
                .setConversation(Conversation.newBuilder()
                        .addMessages(
                                Message.newBuilder().setRole(Role.ROLE_USER).addAllParts(List.of(parts))));
    }

    public static ThinkStart.Builder capped(ThinkStart.Builder start, int cap) {
        return start.setSampling(start.getSampling().toBuilder().setMaxNewTokens(cap));
    }

    public static HarnessCall<ThinkRequest, ThinkResponse> open(
            StageHarness<ThinkRequest, ThinkResponse> stage, ThinkStart.Builder start, Fill... fills) {
        var call = stage.open().send(ThinkRequest.newBuilder().setStart(start).build());
        Stream.of(fills)
                .forEach(fill ->
                        call.send(ThinkRequest.newBuilder().setFill(fill).build()));
        return call.endInput();
    }

    public static Thoughts of(
            StageHarness<ThinkRequest, ThinkResponse> stage, ThinkStart.Builder start, Fill... fills) {
        List<ThinkResponse> responses = open(stage, start, fills).rest();
        assertThat(responses.getFirst().hasLeased()).isTrue();
        assertThat(responses.getLast().hasFinish()).isTrue();
        return new Thoughts(responses);
    }

    public static Thoughts under(
            String key, StageHarness<ThinkRequest, ThinkResponse> stage, ThinkStart.Builder start) {
        var call = stage.open(CallOpen.newBuilder()
                .setCallId(UUID.randomUUID().toString())
                .setCacheScope(key)
                .build());
        return new Thoughts(call.send(ThinkRequest.newBuilder().setStart(start).build())
                .endInput()
                .rest());
    }

    /** The failure of a call that is refused before {@code leased}. */
    public static Failure refusal(
            StageHarness<ThinkRequest, ThinkResponse> stage, ThinkStart.Builder start, Fill... fills) {
        return catchThrowableOfType(SegueException.class, open(stage, start, fills)::next)
                .failure();
    }

    public String text() {
        return steps().map(ThinkStep::getText).collect(Collectors.joining());
    }

    public ByteString pcm() {
        return ByteString.copyFrom(steps().map(ThinkStep::getPcm).toList());
    }

    public List<ToolCallDelta> calls() {
        return steps().flatMap(step -> step.getToolCallsList().stream()).toList();
    }

    public ThinkFinish finish() {
        return responses.getLast().getFinish();
    }

    private Stream<ThinkStep> steps() {
        return responses.stream().map(ThinkResponse::getStep);
    }
}
