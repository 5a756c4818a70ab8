package dev.segue.gateway.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.FakeTalker;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Requests;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.v1.Abilities;
import dev.segue.v1.ConverseResponse.EventCase;
import dev.segue.v1.TurnDetection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Work on a turn that is still being spoken. */
class SkimmingTest {
    /** Long enough for one skim. */
    private static final int SPEECH_MS = 600;

    @ParameterizedTest
    @CsvSource({"Is it open?, 1", "Is it over?, 2"})
    void aReplyIsBegunBeforeThePauseAndUsedOnlyIfItsWordsWereRight(String skimmed, int repliesBegun) {
        try (Caller caller = caller(FakeStages.YAML)) {
            FakeStages stages = caller.mesh.stages;
            stages.transcriber.findClosure(0.9);

            caller.speak(skimmed, SPEECH_MS);
            caller.awaitPrompt(start -> start.toString().contains(skimmed));
            assertThat(caller.catchUp()).containsExactly(EventCase.SPEECH_STARTED);
            stages.transcriber.hearWith(_ -> "Is it open?");
            caller.pause(600);

            assertThat(caller.until(EventCase.HEARD).getHeard().getTranscript().getText())
                    .isEqualTo("Is it open?");
            assertThat(caller.kept(caller.until(EventCase.REPLY_ENDED)
                            .getReplyEnded()
                            .getItems(0)
                            .getItem()))
                    .isEqualTo("Is it open?");
            assertThat(stages.thinker.starts()).hasSize(repliesBegun);
            assertThat(stages.transcriber.drafts()).containsExactly("", skimmed);
        }
    }

    @Test
    void itStopsAtItsFirstSoundUntilItsWordsHaveBeenChecked() {
        try (Caller caller = caller(FakeStages.YAML)) {
            FakeStages stages = caller.mesh.stages;
            CompletableFuture<Long> framesWhenHeld = new CompletableFuture<>();
            stages.talker.onWithheld(() -> framesWhenHeld.complete(stages.talker.framesMade()));
            stages.transcriber.findClosure(0.9);
            Gate thinking = stages.thinker.holdAfter(0);
            caller.speak("Is it open?", SPEECH_MS);
            thinking.awaitReached();
            caller.catchUp();
            thinking.open();
            assertThat(framesWhenHeld.join()).isBetween(1L, (long) FakeTalker.WORD_FRAMES);

            caller.pause(200);

            await().until(() -> stages.talker.framesMade() == 3 * FakeTalker.WORD_FRAMES);
            assertThat(caller.catchUp()).isEmpty();
        }
    }

    @Test
    void aSpeakerWhoseAudioStopsInAWordHoldsNoSlot() {
        try (Caller caller = caller(FakeStages.YAML)) {
            caller.mesh.stages.transcriber.findClosure(0.9);
            caller.speak("Is it open?", SPEECH_MS);
            caller.awaitPrompt(start -> !start.getPrefillOnly());
            caller.catchUp();
            assertThat(caller.mesh.pipeline.hasTimeToSpare()).isFalse();

            caller.pass(Duration.ofSeconds(1));

            await().until(caller.mesh.pipeline::hasTimeToSpare);
        }
    }

    @Test
    void theThinkerReadsAnUnfinishedSentenceAndTheClientIsNotToldOfIt() {
        try (Caller caller = caller(FakeStages.YAML)) {
            caller.speak("Could you tell me wh", SPEECH_MS);

            caller.awaitPrompt(
                    start -> start.getPrefillOnly() && start.toString().contains("Could"));

            assertThat(caller.lastPromptTexts()).containsExactly("Could you tell me");
            assertThat(caller.catchUp()).containsExactly(EventCase.SPEECH_STARTED);
        }
    }

    @Test
    void anIdleMeshSkims() {
        try (Caller caller = caller(FakeStages.YAML)) {
            assertThat(skims(caller)).isOne();
        }
    }

    @Test
    void oneThatServesSomebodyElseDoesNot() {
        try (Caller caller = caller(FakeStages.YAML)) {
            Gate thinking = caller.mesh.stages.thinker.holdAfter(0);
            try (ReplyStream _ = caller.mesh.start(Requests.ask(Requests.text("Somebody else.")))) {
                thinking.awaitReached();

                assertThat(skims(caller)).isZero();
            }
        }
    }

    static Stream<String> pipelinesThatCallOut() {
        return Stream.of(
                FakeStages.withFilters("before"),
                FakeStages.withFilters("after"),
                FakeStages.YAML
                        .replaceAll(".*idefics3.*\n", "")
                        .replace(
                                "name: llamacpp.text.v1",
                                "name: external.openai.v1, base_url: 'http://127.0.0.1:1/v1'"));
    }

    @ParameterizedTest
    @MethodSource("pipelinesThatCallOut")
    void noOutsideServiceIsAskedOnASkim(String yaml) {
        try (Caller caller = caller(yaml)) {
            assertThat(skims(caller)).isZero();
        }
    }

    @Test
    void aStageWithOneSlotKeepsItForWhatIsSure() {
        try (Caller caller = caller(FakeStages.YAML.replace("fake/whisper", "fake/whisper, max_num_seqs: 1"))) {
            assertThat(skims(caller)).isZero();
        }
    }

    @Test
    void aTranscriberThatTakesNoDraftsDoesNotSkim() {
        try (Caller caller = new Caller(new ClockedPipeline())) {
            assertThat(skims(caller)).isZero();
        }
    }

    @Test
    void aTurnThatGetsNoReplyIsNotSkimmed() {
        try (Caller caller = caller(FakeStages.YAML)) {
            caller.detect(TurnDetection.newBuilder().setCreateReply(false));

            assertThat(skims(caller)).isZero();
        }
    }

    private static Caller caller(String yaml) {
        FakeStages stages = new FakeStages(yaml, 1);
        stages.transcriber.changeAbilities(
                Abilities.newBuilder().setTakesDrafts(true).build());
        return new Caller(new ClockedPipeline(stages));
    }

    /** How many requests are under way because of speech that has not paused. */
    private static int skims(Caller caller) {
        int before = caller.mesh.switchboard.liveRequests().size();
        var _ = caller.mesh.stages.transcriber.holdAfter(0);
        caller.speak("Is it open?", SPEECH_MS);
        caller.catchUp();
        return caller.mesh.switchboard.liveRequests().size() - before;
    }
}
