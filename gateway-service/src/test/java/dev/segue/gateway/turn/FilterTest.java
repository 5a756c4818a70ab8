package dev.segue.gateway.turn;

import static dev.segue.gateway.testing.FakeFilter.PASS;
import static dev.segue.gateway.testing.Pipelines.*;
import static dev.segue.gateway.testing.Pipelines.assertHoldsNothing;
import static dev.segue.gateway.testing.Pipelines.assertRefused;
import static dev.segue.gateway.testing.Requests.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeFilter;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.v1.Addition;
import dev.segue.v1.End;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FilterRequest;
import dev.segue.v1.FilterResponse;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.Message;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Rewrite;
import dev.segue.v1.Role;
import dev.segue.v1.SpokenWord;
import dev.segue.v1.StageTime;
import dev.segue.v1.Tool;
import dev.segue.v1.ToolCall;
import dev.segue.v1.ToolChoice;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FilterTest {
    private static final String REPLY = "It costs 12 pounds. Pay by card. Thank you.";

    @AutoClose
    private final ClockedPipeline mesh =
            new ClockedPipeline(FakeStages.withFilters("before", "before", "after", "after"), 2);

    private final FakeFilter first = mesh.stages.filter(4);
    private final FakeFilter second = mesh.stages.filter(5);
    private final FakeFilter reviewer = mesh.stages.filter(6);
    private final FakeFilter lastReviewer = mesh.stages.filter(7);

    @Test
    void filtersThatPassEverythingChangeNeitherTextNorSpeech() {
        List<GenerateResponse> filtered = rest(mesh.start(everything()));
        try (ClockedPipeline plain = new ClockedPipeline()) {
            List<GenerateResponse> unfiltered = rest(plain.start(everything()));
            assertThat(textOf(filtered)).isEqualTo(textOf(unfiltered)).contains("a ball");
            assertThat(speechOf(filtered)).isEqualTo(speechOf(unfiltered)).isNotEmpty();
            assertThat(wordsOf(filtered)).isEqualTo(wordsOf(unfiltered));
        }
        assertThat(filtered.getLast().getEnd().getStageTimesList())
                .extracting(StageTime::getStageId)
                .containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
        assertHoldsNothing(mesh.switchboard);
    }

    @Test
    void whatAFilterRemovesReachesNoLaterFilterNorTheThinkerNorTheCaller() {
        first.answerWith(FakeFilter::redact);
        List<GenerateResponse> events = rest(mesh.start(ask(text("Order 4111."), recording("My card\nis 4111 4111."))));

        assertThat(textOf(events)).isEqualTo("Order X. My card is X X.");
        assertThat(first.asked.toString()).contains("is 4111 4111");
        assertThat(List.of(second.asked, reviewer.asked, mesh.stages.thinker.starts(), events)
                        .toString())
                .doesNotContain("4111");
        assertThat(events.getLast().getEnd().getTranscripts(0).getText()).isEqualTo("My card is X X.");
    }

    @Test
    void aTemplatedPromptIsScreenedToo() {
        first.answerWith(FakeFilter::redact);
        assertThat(textOf(rest(mesh.start(GenerateRequest.newBuilder().setPrompt("Card 4111")))))
                .isEqualTo("Card X");
    }

    @Test
    void anAdditionJoinsItsNeighbourAndLeavesMediaInTheirPlaces() {
        first.answerWith(_ -> FilterResponse.newBuilder()
                .addAdditions(Addition.newBuilder().setRole(Role.ROLE_SYSTEM).setText("Be brief."))
                .addAdditions(Addition.newBuilder().setText("Found:"))
                .build());
        List<GenerateResponse> events = rest(mesh.start(ask(image("A ball."), recording("What?"))));

        assertThat(textOf(events)).isEqualTo("Found: A ball. What?");
        assertThat(events.getLast().getEnd().getTranscripts(0).getText()).isEqualTo("What?");
        assertThat(mesh.stages.thinker.starts().getLast().getConversation().getMessagesList())
                .extracting(Message::getRole)
                .containsExactly(Role.ROLE_SYSTEM, Role.ROLE_USER);
    }

    @Test
    void aFilterAnswersInTheThinkersPlaceAndItsAnswerIsReviewedAndSpoken() {
        first.answerWith(_ -> FilterResponse.newBuilder()
                .setAnswer("I cannot help.")
                .setEnd(true)
                .build());
        List<GenerateResponse> events = rest(mesh.start(everything()));

        assertThat(textOf(events)).isEqualTo("I cannot help.");
        assertThat(wordsOf(events)).extracting(SpokenWord::getText).containsExactly("I", "cannot", "help.");
        assertThat(events.getLast().getEnd().getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_CONTENT_FILTER);
        assertThat(mesh.stages.thinker.starts()).isEmpty();
        assertThat(phrasesOf(reviewer)).isEqualTo("I cannot help.");
        assertHoldsNothing(mesh.switchboard);
    }

    @Test
    void aRewrittenPhraseIsWhatTheNextFilterSeesAndWhatIsSentAndSpoken() {
        reviewer.answerWith(asked -> FilterResponse.newBuilder()
                .setPhrase(asked.getPhrase().replace("12", "a few"))
                .build());
        List<GenerateResponse> events = rest(mesh.start(askAloud(text(REPLY))));
        String rewritten = REPLY.replace("12", "a few");

        assertThat(phrasesOf(reviewer)).isEqualTo(REPLY);
        assertThat(phrasesOf(lastReviewer)).isEqualTo(rewritten);
        assertThat(textOf(events)).isEqualTo(rewritten);
        assertThat(wordsOf(events)).extracting(SpokenWord::getText).containsExactly(rewritten.split(" "));
    }

    @Test
    void aFilterEndsAReplyAndTheThinkerStops() {
        Gate thinker = mesh.stages.thinker.holdAfter(9);
        reviewer.answerWith(asked -> {
            if (!asked.getPhrase().contains("Pay")) {
                return PASS;
            }
            thinker.awaitReached();
            return FilterResponse.newBuilder()
                    .setPhrase(" Goodbye.")
                    .setEnd(true)
                    .build();
        });
        List<GenerateResponse> events = rest(mesh.start(askAloud(text(REPLY))));

        assertThat(textOf(events)).isEqualTo("It costs 12 pounds. Goodbye.");
        assertThat(wordsOf(events).getLast().getText()).isEqualTo("Goodbye.");
        assertThat(events.getLast().getEnd().getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_CONTENT_FILTER);
        assertThat(thinker.isHolding()).isFalse();
        assertHoldsNothing(mesh.switchboard);
    }

    @Test
    void aToolCallIsSeenWholeAndMayBeRewritten() {
        reviewer.answerWith(asked -> asked.hasToolCall()
                ? FilterResponse.newBuilder().setArguments("{}").build()
                : PASS);
        End end = rest(mesh.start(ask(text("Go."))
                        .setFormat(ReplyFormat.newBuilder()
                                .addTools(Tool.newBuilder().setName("pay"))
                                .setToolChoice(ToolChoice.TOOL_CHOICE_REQUIRED))))
                .getLast()
                .getEnd();

        assertThat(reviewer.asked.getFirst().getToolCall().getArguments()).isEqualTo("{\"a\":1}");
        assertThat(end.getToolCallsList())
                .extracting(ToolCall::getName, ToolCall::getArguments)
                .containsExactly(tuple("pay", "{}"));
    }

    @Test
    void aFilterThatCrashesFailsTheRequestWithoutBeingQuoted() {
        first.answerWith(_ -> {
            throw Status.UNKNOWN.withDescription("KeyError: 4111").asRuntimeException();
        });

        assertThatThrownBy(() -> rest(mesh.start(ask(text("4111")))))
                .hasMessageContaining("filter failed")
                .hasMessageNotContaining("4111");
        assertThat(mesh.stages.thinker.starts()).isEmpty();
        assertHoldsNothing(mesh.switchboard);
    }

    @Test
    void nothingUnreviewedIsSentWhenAFilterFails() {
        lastReviewer.answerWith(asked -> {
            if (asked.getPhrase().contains("Pay")) {
                throw Status.INTERNAL.asRuntimeException();
            }
            return PASS;
        });
        List<GenerateResponse> events = rest(mesh.start(askAloud(text(REPLY))));

        assertThat(events.getLast().getEnd().getFailure().getStage()).isEqualTo("filter");
        assertThat(events.toString()).doesNotContain("Pay");
        assertHoldsNothing(mesh.switchboard);
    }

    @Test
    void aRefusalIsPassedOn() {
        first.answerWith(_ -> {
            throw Status.PERMISSION_DENIED.withDescription("Not here.").asRuntimeException();
        });
        assertRefused(() -> rest(mesh.start(everything())), FailureCode.FAILURE_CODE_FORBIDDEN, "Not here.");
    }

    @Test
    void anAnswerThatCannotBeCarriedOutFailsTheRequest() {
        for (FilterResponse.Builder answer : List.of(
                FilterResponse.newBuilder().setPhrase("On the wrong side."),
                FilterResponse.newBuilder()
                        .addRewrites(Rewrite.newBuilder().setMessage(1).setPart(0)),
                FilterResponse.newBuilder().addAdditions(Addition.newBuilder().setBefore(2)))) {
            first.answerWith(_ -> answer.build());
            assertRefused(
                    () -> rest(mesh.start(ask(text("Hello.")))),
                    FailureCode.FAILURE_CODE_INTERNAL,
                    "The filter answered with");
        }
        assertThat(mesh.stages.thinker.starts()).isEmpty();
    }

    @Test
    void aSilentFilterTimesOutAndItsCallIsCancelled() {
        ReplyStream reply = startUnanswered(first);
        mesh.pass(Duration.ofSeconds(5));

        assertRefused(() -> rest(reply), FailureCode.FAILURE_CODE_TIMEOUT, "stage 4", "5000 ms");
        first.cancelled.join();
        assertHoldsNothing(mesh.switchboard);
    }

    @Test
    void anAbortCancelsAFiltersCall() {
        ReplyStream reply = startUnanswered(reviewer);

        assertThat(mesh.switchboard.abort(OPERATOR, "held")).isTrue();
        assertHoldsNothing(mesh.switchboard);
        reviewer.cancelled.join();
        assertThat(rest(reply).getLast().getEnd().getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_ABORT);
    }

    @Test
    void aReplyOutlivesAFiltersReplicaAndNoPhraseComesTwice() {
        CompletableFuture<Void> held = new CompletableFuture<>();
        reviewer.answerWith(asked -> asked.getPhrase().contains("Pay") && held.complete(null) ? null : PASS);
        ReplyStream reply = mesh.start(askAloud(text(REPLY)));
        held.join();
        reviewer.kill(mesh.switchboard.replicas().stream()
                .filter(replica -> replica.getStageId() == 6 && replica.getActive() > 0)
                .findFirst()
                .orElseThrow()
                .getAddress());
        List<GenerateResponse> events = rest(reply);

        assertThat(textOf(events)).isEqualTo(REPLY);
        assertThat(phrasesOf(reviewer)).startsWith("It costs 12 pounds. Pay").endsWith(REPLY);
        assertThat(reviewer.asked).filteredOn(FilterRequest::hasConversation).hasSize(2);
    }

    @Test
    void noRequestGoesRoundAFilterThatIsNotServing() {
        second.health.setStatus("", ServingStatus.NOT_SERVING);
        await().pollInterval(Duration.ofMillis(5)).until(() -> {
            mesh.pass(Duration.ofMillis(100));
            mesh.fleet.tick();
            return mesh.switchboard.replicas().stream()
                    .noneMatch(replica ->
                            replica.getStageId() == 5 && replica.getState().equals("ready"));
        });

        assertRefused(() -> mesh.start(ask(text("Hello."))), FailureCode.FAILURE_CODE_UNAVAILABLE, "filter");
    }

    private ReplyStream startUnanswered(FakeFilter filter) {
        CompletableFuture<Void> asked = new CompletableFuture<>();
        filter.answerWith(_ -> {
            asked.complete(null);
            return null;
        });
        ReplyStream reply = mesh.start(everything().setRequestId("held"));
        asked.join();
        return reply;
    }

    private static String phrasesOf(FakeFilter filter) {
        return filter.asked.stream().map(FilterRequest::getPhrase).collect(Collectors.joining());
    }

    private static String textOf(List<GenerateResponse> events) {
        return events.stream().map(GenerateResponse::getText).collect(Collectors.joining());
    }

    private static ByteString speechOf(List<GenerateResponse> events) {
        return ByteString.copyFrom(
                events.stream().map(event -> event.getAudio().getPcm()).toList());
    }

    private static List<SpokenWord> wordsOf(List<GenerateResponse> events) {
        return events.stream()
                .flatMap(event -> event.getAudio().getWordsList().stream())
                .toList();
    }
}
