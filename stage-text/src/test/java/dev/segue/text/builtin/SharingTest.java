package dev.segue.text.builtin;

import static dev.segue.text.Requests.RECORDING;
import static dev.segue.text.Requests.ask;
import static dev.segue.text.Requests.chat;
import static dev.segue.text.Requests.text;
import static dev.segue.text.Requests.transcript;
import static dev.segue.text.Requests.user;
import static dev.segue.text.builtin.ServedThinker.upTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.segue.proto.Durations;
import dev.segue.proto.SegueException;
import dev.segue.text.TestEngine;
import dev.segue.text.TestModels;
import dev.segue.text.builtin.ServedThinker.Answer;
import dev.segue.v1.Credit;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.Role;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkStart;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Limits, leases, credit and aborts, on a text-only model that is given as a GGUF file. */
@Tag("models")
@ParameterizedClass
@EnumSource
class SharingTest {
    private static final int POOL = 256;
    private static final String SHOP =
            "You answer for a bicycle shop, which is open from nine to five on every day but Sunday.";
    private static ServedThinker thinker;

    @Parameter
    TestEngine engine;

    @BeforeParameterizedClassInvocation
    static void start(TestEngine engine) {
        thinker = new ServedThinker(engine, TestModels.file(TestModels.TEXT).toString(), POOL, "Be brief.", SHOP);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        thinker.close();
    }

    @AfterEach
    void nothingStaysLeased() {
        assertThat(thinker.leasedTokens()).isZero();
    }

    private static ThinkStart.Builder endless(String prompt, int cap) {
        ThinkStart.Builder start = ask("", cap).setPrompt(prompt);
        start.getSamplingBuilder().setIgnoreEos(true);
        return start;
    }

    @Test
    void aTextOnlyModelAnswers() {
        assertThat(thinker.answer(ask("What is the capital of France?", 12)).text())
                .contains("Paris");
    }

    @Test
    void oneKeysPromptIsNoCacheHitForAnother() {
        ThinkStart.Builder start = ask("What is the capital of Italy?", 12);
        thinker.answerFor("shop", start);
        Answer stranger = thinker.answerFor("desk", start);

        assertThat(stranger.usage().getCachedTokens())
                .as("no more than for a prompt that nobody has sent")
                .isEqualTo(thinker.answerFor("third", ask("Name a fruit.", 1))
                        .usage()
                        .getCachedTokens());
        assertThat(stranger.text()).contains("Rome");
        assertThat(thinker.answerFor("shop", start).usage().getCachedTokens())
                .isEqualTo(stranger.usage().getPromptTokens() - 1);
    }

    @Test
    void aPipelinesInstructionsServeEveryKeyButOnlyWhole() {
        thinker.answerFor("shop", instructed(SHOP));

        assertThat(thinker.answerFor("north", instructed(SHOP)).usage().getCachedTokens())
                .isGreaterThan(20);
        assertThat(thinker.answerFor("south", instructed(SHOP.replace("Sunday", "Monday")))
                        .usage()
                        .getCachedTokens())
                .isZero();
    }

    private static ThinkStart.Builder instructed(String instructions) {
        ThinkStart.Builder start = ask("Hello.", 1);
        start.getConversationBuilder()
                .addMessagesBuilder(0)
                .setRole(Role.ROLE_SYSTEM)
                .addPartsBuilder()
                .setText(instructions);
        return start;
    }

    @Test
    void limitsAreRefusedByName() {
        assertRefused(ask("Hi", 4097), "max_new_tokens", "4097", "4096");
        assertRefused(ask("x".repeat((1 << 20) + 1)), "max_text_bytes", "1048577", "1048576");
        assertRefused(endless("7".repeat(200), 57), "context_tokens", "200", "57", "256");
        assertRefused(endless("", 1), "prompt", "empty");
        assertRefused(chat(), "messages", "at least one");
    }

    @Test
    void aCapThatNobodyNamedShrinksToFit() {
        ThinkStart.Builder start = endless("7".repeat(POOL - 3), 1);
        start.getSamplingBuilder().clearMaxNewTokens();
        Answer answer = thinker.answer(start);

        assertThat(answer.tokens()).hasSize(3);
        assertThat(answer.reason()).isEqualTo(FinishReason.FINISH_REASON_LENGTH);
    }

    @Test
    void aCallOutOfCreditKeepsItsLeaseAndDelaysNobody() {
        try (var paused = thinker.begin(upTo(2), endless("12345", 240)).endInput()) {
            ServedThinker.read(paused, 2);
            assertThat(thinker.leasedTokens()).isEqualTo(245);
            assertThatExceptionOfType(SegueException.class)
                    .isThrownBy(() -> thinker.answer(endless("678", 9)))
                    .matches(refusal -> refusal.code() == FailureCode.FAILURE_CODE_FULL);
            assertThat(thinker.answer(endless("678", 8)).tokens()).hasSize(8);

            assertThat(paused.credit(upTo(3)).next().orElseThrow().hasStep()).isTrue();
            thinker.answer(endless("678", 3));
            assertThat(paused.sendAbort().rest()).isEmpty();
            assertThat(paused.awaitEnd().getAborted()).isTrue();
        }
    }

    @Test
    void anAbortInPrefillOrGenerationFreesTheLease() {
        try (var prefilling = thinker.send(endless("8".repeat(250), 5))) {
            assertThat(prefilling.next().orElseThrow().hasLeased()).isTrue();
            assertThat(prefilling.abort().getAborted()).isTrue();
            assertThat(thinker.leasedTokens()).isZero();
        }
        try (var generating = thinker.send(endless("9", 255))) {
            generating.next();
            assertThat(generating.next().orElseThrow().hasStep()).isTrue();
            assertThat(generating.abort().getAborted()).isTrue();
        }
    }

    @Test
    void theLeadingPartIsPrefilledWhileAFillIsPending() {
        ThinkStart.Builder start = chat(user(text("Read the following words with care."), RECORDING));
        start.getSamplingBuilder().setMaxNewTokens(1);
        Credit urgent = Credit.newBuilder()
                .setDueIn(Durations.ofNanos(-Duration.ofHours(1).toNanos()))
                .build();
        try (var waiting = thinker.begin(urgent, start)) {
            while (thinker.leasedTokens() == 0) {
                thinker.answer(endless("1", 1));
            }
            thinker.answer(endless("2", 4));
            Answer twin = thinker.answer(start, transcript(0, "Yes"));
            assertThat(twin.usage().getCachedTokens())
                    .isGreaterThan(twin.usage().getPromptTokens() - 10);

            waiting.send(ThinkRequest.newBuilder().setFill(transcript(0, "Yes")).build());
            assertThat(new Answer(waiting.endInput().rest()).tokens()).isEqualTo(twin.tokens());
        }
    }

    private static void assertRefused(ThinkStart.Builder start, String param, String... words) {
        assertThatExceptionOfType(SegueException.class)
                .isThrownBy(() -> thinker.answer(start))
                .matches(refusal -> refusal.code() == FailureCode.FAILURE_CODE_INVALID_REQUEST)
                .matches(refusal -> refusal.failure().getParam().equals(param), param)
                .withMessageContainingAll(words);
    }
}
