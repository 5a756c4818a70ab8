package dev.segue.gateway.session;

import static dev.segue.gateway.session.Caller.command;
import static dev.segue.gateway.testing.Pipelines.awaitStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.primitives.Floats;
import com.google.protobuf.ByteString;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.floor.Remarks;
import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.FakeTranscriber;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.media.G711;
import dev.segue.media.Pcm16;
import dev.segue.v1.ConverseResponse.EventCase;
import dev.segue.v1.IdleTimeout;
import dev.segue.v1.Item;
import dev.segue.v1.Recording;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.TurnDetection;
import dev.segue.v1.TurnEnd;
import dev.segue.v1.WireFormat;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The floor's moves, as a session makes them with its stages. */
class ListeningTest {
    private static final String STORY = "One two three four five six seven eight.";

    @AutoClose
    private final Caller caller = new Caller("max_sessions: 1");

    private final FakeTranscriber transcriber = caller.mesh.stages.transcriber;

    @Test
    void aSessionThatAsksForNothingEndsAFinishedQuestionEarly() {
        assertThat(caller.events.getFirst().getOpened().getTurnDetection().getTurnEnd())
                .isEqualTo(TurnEnd.TURN_END_SEMANTIC);
        caller.detect(TurnDetection.newBuilder().setTurnEnd(TurnEnd.TURN_END_SEMANTIC));

        caller.speak("Is it open?");
        caller.pause(300);

        assertThat(caller.until(EventCase.SPEECH_STOPPED).getSpeechStopped().getAudioMs())
                .isBetween(800, 840);
        caller.until(EventCase.REPLY_ENDED);
        assertThat(caller.mesh.stages.thinker.starts()).hasSize(1);
    }

    @Test
    void aSpeakerWhoSoundsUnfinishedIsWaitedForUntilTheAudioStops() {
        caller.detect(TurnDetection.newBuilder().setTurnEnd(TurnEnd.TURN_END_SEMANTIC));
        transcriber.judge(0);
        caller.speak("I want.");
        caller.pause(900);
        assertThat(caller.catchUp()).containsExactly(EventCase.SPEECH_STARTED);

        caller.pass(Duration.ofSeconds(1));

        assertThat(caller.until(EventCase.HEARD).getHeard().getTranscript().getText())
                .isEqualTo("I want.");
    }

    @Test
    void aMurmurLeavesTheReplyAndTheHistoryAlone() {
        Item reply = caller.ask(STORY);

        caller.speak("Mm-hm.");
        caller.pause(600);

        assertThat(caller.catchUp()).isEmpty();
        assertThat(caller.kept(reply)).isEqualTo(STORY);
        caller.ask("And?");
        assertThat(caller.lastPromptTexts()).containsExactly(STORY, STORY, "And?");
    }

    @ParameterizedTest
    @CsvSource({"'', true", "en-GB, true", "de, false"})
    void onlyEnglishOverAReplyIsPrimedWithMurmurs(String language, boolean primed) {
        caller.configure(SessionSettings.newBuilder().setLanguage(language));
        caller.ask(STORY);
        List<String> prompts = new CopyOnWriteArrayList<>();
        transcriber.hearWith(recording -> {
            prompts.add(recording.getPrompt());
            return "Stop.";
        });

        caller.send(command().setAudio(ByteString.copyFrom(Pcm16.encode(Caller.vowel(24_000, 500)))));
        caller.pause(600);
        caller.until(EventCase.HEARD);

        assertThat(prompts).startsWith(primed ? Remarks.PRIMER : "").endsWith("");
    }

    @Test
    void theSameWordIsAnAnswerOnceTheReplyHasPlayed() {
        caller.ask("Shall I?");
        caller.pass(Duration.ofSeconds(1));

        caller.speak("Yeah.");
        caller.pause(600);

        caller.until(EventCase.REPLY_ENDED);
        assertThat(caller.lastPromptTexts()).endsWith("Yeah.");
    }

    @Test
    void aLongTurnIsHeardOnceInPiecesWhoseDeltasJoinIntoItsTranscript() {
        Queue<String> pieces = new ConcurrentLinkedQueue<>(List.of("I would like.", "a table.", "Is there one?"));
        List<Recording> heard = new CopyOnWriteArrayList<>();
        transcriber.hearWith(recording -> {
            heard.add(recording);
            return pieces.remove();
        });

        caller.send(command()
                .setAudio(ByteString.copyFrom(Pcm16.encode(Floats.concat(Caller.vowel(24_000, 1000), syllables(12))))));
        assertThat(caller.until(EventCase.HEARING).getHearing().getText()).isEqualTo("I would like");
        caller.until(EventCase.HEARING);
        caller.awaitPrompt(start -> start.getPrefillOnly() && start.toString().contains("a table"));
        caller.pause(600);

        String whole = caller.until(EventCase.HEARD).getHeard().getTranscript().getText();
        assertThat(whole).isEqualTo("I would like a table. Is there one?");
        assertThat(caller.events.stream()
                        .map(event -> event.getHearing().getText())
                        .collect(Collectors.joining()))
                .isEqualTo(whole);
        assertThat(heard).extracting(Recording::getPrompt).containsExactly("", "I would like", "I would like a table");
        assertThat(heard.stream()
                        .mapToInt(piece -> piece.getPcm().getData().size() / 32)
                        .sum())
                .isBetween(13_000, 13_200);
    }

    @ParameterizedTest
    @CsvSource({"0.9, It is late.", "0.3, It is late"})
    void aPiecePromptsTheNextWithItsFullStopOnlyIfThatWasMeant(double closure, String prompt) {
        List<String> prompts = new CopyOnWriteArrayList<>();
        transcriber.findClosure(closure);
        transcriber.hearWith(recording -> {
            prompts.add(recording.getPrompt());
            return "It is late.";
        });

        caller.send(command()
                .setAudio(ByteString.copyFrom(Pcm16.encode(Floats.concat(Caller.vowel(24_000, 1000), syllables(7))))));
        caller.pause(600);
        caller.until(EventCase.HEARD);

        assertThat(prompts).containsExactly("", prompt);
    }

    @Test
    void aSilentMicrophoneCostsTheTranscriberNothing() {
        caller.pause(5000);

        assertThat(caller.catchUp()).isEmpty();
        assertThat(transcriber.strips()).isZero();
    }

    @Test
    void aTurnThatIsSpokenWhileTheTranscriberIsDeadIsHeardByTheNext() {
        caller.mesh.stages.replicas(StageRole.TRANSCRIBER).removeFirst().close();
        awaitStatus(caller.mesh.switchboard, status -> !Pipelines.allReady(status));

        caller.speak("Still there?");
        caller.pause(700);
        caller.until(EventCase.COMMITTED);
        StagePlan stage = caller.mesh.stages.plan().stages().getFirst();
        caller.mesh.fleet.add(
                stage.stageId(),
                0,
                "127.0.0.1:" + caller.mesh.stages.addReplica(stage).port());
        await().until(() -> {
            caller.pass(Duration.ofMillis(250));
            return !caller.mesh.stages.thinker.starts().isEmpty();
        });

        assertThat(caller.until(EventCase.HEARD).getHeard().getTranscript().getText())
                .isEqualTo("Still there?");
    }

    @Test
    void aPipelineThatCannotHearSaysSoAndStillAnswersText() {
        try (Caller deaf = new Caller(new ClockedPipeline(FakeStages.YAML.replaceAll(".*whisper.*\n", ""), 1))) {
            deaf.send(command().setAudio(ByteString.copyFrom(Pcm16.encode(Caller.vowel(24_000, 500)))));
            deaf.pause(700);

            assertThat(deaf.until(EventCase.HEARD).getHeard().getFailure().getMessage())
                    .contains("transcriber");
            assertThat(deaf.ask("Typed.").getMessage().getParts(0).getText()).isEqualTo("Typed.");
        }
    }

    @Test
    void anIdleCallerIsPrompted() {
        caller.detect(TurnDetection.newBuilder().setIdleTimeoutMs(2000));

        caller.pause(2100);

        IdleTimeout idle = caller.until(EventCase.IDLE_TIMEOUT).getIdleTimeout();
        assertThat(idle.getAudioEndMs() - idle.getAudioStartMs()).isBetween(2000, 2032);
        assertThat(caller.until(EventCase.COMMITTED).getCommitted().getItem().getId())
                .isEqualTo(idle.getItemId());
        caller.until(EventCase.REPLY_ENDED);
        assertThat(caller.lastPromptTexts()).containsExactly("(silence)");
    }

    @Test
    void aTelephoneIsHeardAndAnsweredInItsOwnFormat() {
        caller.configure(SessionSettings.newBuilder()
                .setInputFormat(WireFormat.WIRE_FORMAT_PCMU)
                .setOutputFormat(WireFormat.WIRE_FORMAT_PCMA));
        transcriber.hearWith(_ -> "One two three four.");

        caller.send(command()
                .setAudio(ByteString.copyFrom(G711.MU_LAW.encode(Arrays.copyOf(Caller.vowel(8000, 500), 9000)))));

        assertThat(caller.until(EventCase.SPEECH_STOPPED).getSpeechStopped().getAudioMs())
                .isBetween(1000, 1032);
        caller.until(EventCase.REPLY_ENDED);
        assertThat(caller.events.stream()
                        .mapToInt(event -> event.getPiece().getAudio().getPcm().size())
                        .sum())
                .isBetween(7960, 8000);
    }

    /** Speech with dips that are too short for a pause. */
    private static float[] syllables(int seconds) {
        float[] samples = Caller.vowel(24_000, seconds * 1000);
        IntStream.range(0, seconds).forEach(second -> Arrays.fill(samples, second * 24_000, second * 24_000 + 1500, 0));
        return samples;
    }
}
