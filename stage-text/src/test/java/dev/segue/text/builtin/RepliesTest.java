package dev.segue.text.builtin;

import static dev.segue.text.Requests.IMAGE;
import static dev.segue.text.Requests.RECORDING;
import static dev.segue.text.Requests.ask;
import static dev.segue.text.Requests.chat;
import static dev.segue.text.Requests.fill;
import static dev.segue.text.Requests.message;
import static dev.segue.text.Requests.text;
import static dev.segue.text.Requests.transcript;
import static dev.segue.text.Requests.user;
import static dev.segue.text.Requests.view;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.text.TestEngine;
import dev.segue.text.builtin.ServedThinker.Answer;
import dev.segue.v1.FinishReason;
import dev.segue.v1.Message;
import dev.segue.v1.Role;
import dev.segue.v1.ThinkStart;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("models")
@ParameterizedClass
@EnumSource
class RepliesTest {
    private static final String FRANCE = "What is the capital of France? Answer in one word.";

    private final ServedThinker thinker;

    RepliesTest(TestEngine engine) {
        thinker = ServedThinker.standard(engine);
    }

    @Test
    void leasesThenAnswersThenFinishes() {
        Answer answer = thinker.answer(ask(FRANCE));

        assertThat(answer.text()).isEqualTo("Paris.");
        assertThat(answer.reason()).isEqualTo(FinishReason.FINISH_REASON_STOP);
        assertThat(answer.messages().getFirst().getLeased().getPromptTokens())
                .isPositive()
                .isEqualTo(answer.usage().getPromptTokens());
        assertThat(answer.usage().getCompletionTokens())
                .isEqualTo(answer.tokens().size());
        assertThat(thinker.leasedTokens()).isZero();
    }

    @Test
    void readsATranscriptInItsPlace() {
        Answer answer = thinker.answer(chat(user(RECORDING)), transcript(0, "Reply with the single word ready."));

        assertThat(answer.text()).isEqualToIgnoringCase("ready.");
    }

    @Test
    void aTemplatedPromptKeepsItsLeadingSpace() {
        ThinkStart.Builder start = ask("").setPrompt("<|im_start|>User: " + FRANCE + "<end_of_utterance>\nAssistant:");

        assertThat(thinker.answer(start).text()).isEqualTo(" Paris.");
    }

    @Test
    void ignoreEosGoesOnToTheCap() {
        ThinkStart.Builder start = ask(FRANCE, 6);
        start.getSamplingBuilder().setIgnoreEos(true);
        Answer answer = thinker.answer(start);

        assertThat(answer.tokens()).hasSize(6);
        assertThat(answer.reason()).isEqualTo(FinishReason.FINISH_REASON_LENGTH);
    }

    @Test
    void aResumedReplyRepeatsAndLosesNothingThatWasHeldBack() {
        ThinkStart.Builder start = ask("", 30).setPrompt("1, 2, 3, 4, 5, 6,");
        start.getSamplingBuilder().addStop(", 8, 1").addStop(", 10");
        Answer whole = thinker.answer(start);
        assertThat(whole.text()).isEqualTo(" 7, 8, 9");
        assertThat(whole.reason()).isEqualTo(FinishReason.FINISH_REASON_STOP);

        for (int sent : List.of(5, whole.tokens().size())) {
            Answer before = thinker.cutShort(start, sent);
            Answer after = thinker.answer(start.clone().addAllResumeTokenIds(before.tokens()));

            assertThat(before.text() + after.text()).isEqualTo(whole.text());
            assertThat(after.reason()).isEqualTo(whole.reason());
            assertThat(after.usage().getCompletionTokens())
                    .isEqualTo(whole.tokens().size());
            assertThat(after.usage().getPromptTokens()).isEqualTo(whole.usage().getPromptTokens());
        }
    }

    @Test
    void aSeedRepeatsItsReply() {
        ThinkStart.Builder start = ask("Tell me a story.", 6);
        start.getSamplingBuilder().setTemperature(1.5f).setMinP(0).setTopK(100).setIgnoreEos(true);
        thinker.answer(start.clone().setPrefillOnly(true));
        thinker.answer(ask("Tell me a story.", 1));
        List<Integer> first = thinker.answer(start).tokens();

        assertThat(thinker.answer(start).tokens()).isEqualTo(first);
        start.getSamplingBuilder().setSeed(2);
        assertThat(thinker.answer(start).tokens()).isNotEqualTo(first);
    }

    @Test
    void theNextTurnReusesItsHistoryAndImageAfterOtherRequests() {
        Message question = user(IMAGE, text("What is this?"));
        ThinkStart.Builder first = chat(question);
        first.getSamplingBuilder().setMaxNewTokens(3).setIgnoreEos(true);
        Answer opening = thinker.answer(first, fill(0, view("first", 16)));
        Answer otherImage = thinker.answer(first, fill(0, view("second", 16)));
        ThinkStart.Builder next =
                chat(question, message(Role.ROLE_ASSISTANT, text(opening.text())), user(text("Why?")));
        next.getSamplingBuilder().setMaxNewTokens(1);

        assertThat(otherImage.usage().getCachedTokens()).isLessThan(8);
        assertThat(thinker.answer(next, fill(0, view("first", 16))).usage().getCachedTokens())
                .isGreaterThanOrEqualTo(opening.usage().getPromptTokens());
    }

    @Test
    void prefillOnlyWritesNothingAndLeavesThePrefix() {
        Message instructions = message(Role.ROLE_SYSTEM, text("You answer questions about geography."));
        Answer ahead = thinker.answer(chat(instructions).setPrefillOnly(true));
        Answer answer = thinker.answer(chat(instructions, user(text(FRANCE))));

        assertThat(ahead.steps()).isEmpty();
        assertThat(answer.usage().getCachedTokens()).isEqualTo(ahead.usage().getPromptTokens());
        assertThat(answer.text()).contains("Paris");
    }
}
