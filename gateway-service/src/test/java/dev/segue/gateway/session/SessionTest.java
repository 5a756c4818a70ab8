package dev.segue.gateway.session;

import static dev.segue.gateway.session.Caller.command;
import static dev.segue.gateway.testing.Pipelines.assertHoldsNothing;
import static dev.segue.gateway.testing.Pipelines.assertRefused;
import static dev.segue.gateway.testing.Pipelines.awaitStatus;
import static dev.segue.gateway.testing.Requests.image;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.segue.gateway.testing.FakeStage;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Logged;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.gateway.testing.Requests;
import dev.segue.proto.SegueException;
import dev.segue.v1.CancelReply;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.ConverseResponse.EventCase;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.Item;
import dev.segue.v1.Message;
import dev.segue.v1.PlacedItem;
import dev.segue.v1.Role;
import dev.segue.v1.SessionMode;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.StartReply;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.TruncateItem;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SessionTest {
    private static final String PRICE = "Dr. Lee paid $2.50 on Friday.";

    @AutoClose
    private final Caller caller = new Caller("max_sessions: 1, history_tokens: 100");

    @Test
    void aReplyIsMadeDuringThePauseAndReleasedWhenThePauseIsConfirmed() {
        caller.speak("Hello there.");
        caller.pause(300);
        awaitStatus(caller.mesh.switchboard, _ -> caller.mesh.stages.talker.framesMade() > 0);
        assertThat(caller.catchUp()).containsExactly(EventCase.SPEECH_STARTED);

        caller.pause(300);

        assertThat(caller.until(EventCase.HEARD).getHeard().getTranscript().getText())
                .isEqualTo("Hello there.");
        assertThat(caller.until(EventCase.REPLY_ENDED).getReplyEnded().getFinishReason())
                .isEqualTo(FinishReason.FINISH_REASON_STOP);
        assertThat(caller.mesh.stages.thinker.starts()).hasSize(1);
        assertHoldsNothing(caller.mesh.switchboard);
    }

    @Test
    void workDoneAheadIsDiscardedIfTheSpeakerGoesOn() {
        Gate gate = caller.mesh.stages.thinker.holdAfter(2);
        caller.speak("I would");
        caller.pause(250);
        gate.awaitReached();

        caller.speak("I would like tea.");
        gate.awaitLeft();
        caller.pause(600);

        caller.until(EventCase.REPLY_ENDED);
        assertThat(caller.events.stream()
                        .map(event -> event.getPiece().getText())
                        .collect(Collectors.joining()))
                .isEqualTo("I would like tea.");
        assertThat(caller.events).filteredOn(ConverseResponse::hasReplyStarted).hasSize(1);
    }

    @Test
    void aTurnWithoutWordsGetsNoReply() {
        caller.speak("");
        caller.pause(600);
        caller.until(EventCase.HEARD);

        assertThat(caller.catchUp()).isEmpty();
    }

    @Test
    void speechAbortsARunningReplyAndNothingOfItFollowsItsEnd() {
        Gate gate = caller.mesh.stages.talker.holdAfter(3);
        caller.add(dev.segue.gateway.testing.Requests.text("One two three four five six seven."));
        caller.send(command().setRespond(StartReply.getDefaultInstance()));
        gate.awaitReached();

        caller.speak("Wait.");

        ConverseResponse end = caller.until(EventCase.REPLY_ENDED);
        assertThat(end.getReplyEnded().getInterrupted()).isTrue();
        assertThat(gate.isHolding()).isFalse();
        assertHoldsNothing(caller.mesh.switchboard);
        caller.pause(600);
        caller.until(EventCase.REPLY_ENDED);
        assertThat(caller.events.stream()
                        .filter(event -> event.getRequestId().equals(end.getRequestId()))
                        .toList())
                .endsWith(end);
    }

    @ParameterizedTest
    @CsvSource({
        "0, ''",
        "1, Dr.",
        "250, Dr.",
        "251, Dr. Lee",
        "760, Dr. Lee paid $2.50",
        "1001, Dr. Lee paid $2.50 on",
        "9000, " + PRICE
    })
    void aFinishedReplyIsCutAtTheWordThatWasPlaying(int playedMs, String heard) {
        Item reply = caller.ask(PRICE);

        truncate(reply, playedMs);

        assertThat(caller.kept(reply)).isEqualTo(heard);
    }

    @Test
    void theClockCutsAReplyUntilTheClientSaysOtherwise() {
        Item reply = caller.ask(PRICE);
        caller.mesh.pass(Duration.ofMillis(300));

        caller.speak("Who?");
        caller.pause(200);
        assertThat(caller.until(EventCase.TRUNCATED).getTruncated().getText()).isEqualTo("Dr. Lee");
        truncate(reply, 600);
        caller.pause(600);
        caller.until(EventCase.REPLY_ENDED);

        assertThat(caller.lastPrompt())
                .extracting(message -> message.getParts(0).getText())
                .containsExactly(PRICE, "Dr. Lee paid", "Who?");
    }

    @Test
    void aPhotoIsPrefilledWhenItArrives() {
        caller.add(image("A cat."));

        caller.awaitPrompt(start -> start.getPrefillOnly()
                && start.getConversation().getMessages(0).getParts(0).hasImage());
        awaitStatus(caller.mesh.switchboard, Pipelines::holdsNothing);
        assertThat(caller.catchUp()).isEmpty();
    }

    @Test
    void aDamagedPhotoTakesNoOtherWithIt() {
        caller.add(image("before"));
        String damaged = caller.add(image("broken"));
        caller.add(image("after"));
        caller.send(command().setRespond(StartReply.getDefaultInstance()));

        assertThat(caller.until(EventCase.DELETED).getDeleted()).isEqualTo(damaged);
        caller.catchUp();
        assertThat(caller.ask("Compare.").getMessage().getParts(0).getText()).isEqualTo("before after Compare.");
    }

    @Test
    void aCameraKeepsOneFrameAndNeverDelaysAReply() {
        for (String frame : List.of("zero", "one", "two", "seen")) {
            caller.mesh.pass(Duration.ofSeconds(1));
            caller.add(image(frame));
        }
        caller.awaitPrompt(ThinkStart::getPrefillOnly);
        Gate slow = caller.mesh.stages.vision.holdAfter(1);
        awaitStatus(caller.mesh.switchboard, Pipelines::holdsNothing);
        caller.add(image("newest\nslow"));
        caller.awaitPrompt(_ -> slow.isHolding());

        assertThat(caller.ask("it").getMessage().getParts(0).getText()).isEqualTo("seen it");
        assertThat(caller.events).filteredOn(ConverseResponse::hasDeleted).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0 0", "0 1000 1000", "0 5 5 5 5 5 5 5", "0 4000 1500 3000 900", "0 6000 6000 6000"})
    void photosAllStay(String gapsMs) {
        List<String> gaps = List.of(gapsMs.split(" "));
        for (String gap : gaps) {
            caller.mesh.pass(Duration.ofMillis(Integer.parseInt(gap)));
            caller.add(image("photo"));
        }

        assertThat(caller.ask("Compare.").getMessage().getParts(0).getText())
                .isEqualTo("photo ".repeat(gaps.size()) + "Compare.");
    }

    @Test
    void anItemThatIsPlainlyTooLongIsRefusedAndTheRestStays() {
        caller.ask("One.");
        Message tooLong = Message.newBuilder()
                .addParts(Requests.text("words ".repeat(FakeStage.CONTEXT_TOKENS)))
                .build();

        caller.send(command()
                .setAddItem(PlacedItem.newBuilder().setItem(Item.newBuilder().setMessage(tooLong))));

        assertThat(caller.until(EventCase.REFUSED).getRefused().getFailure().getParam())
                .isEqualTo("context_tokens");
        caller.ask("Two.");
        assertThat(caller.lastPrompt())
                .extracting(message -> message.getParts(0).getText())
                .containsExactly("One.", "One.", "Two.");
    }

    @Test
    void anItemThatOnlyTheThinkerFindsTooLongLeavesAndTheRestStays() {
        caller.ask("One.");
        String id = caller.add(Requests.text("7".repeat(FakeStage.CONTEXT_TOKENS)));
        caller.mesh.stages.thinker.holdAfter(0).fail(SegueException.invalid("context_tokens", "Too long."));

        caller.send(command().setRespond(StartReply.getDefaultInstance()));

        assertThat(caller.until(EventCase.DELETED).getDeleted()).isEqualTo(id);
        caller.ask("Two.");
        assertThat(caller.lastPrompt())
                .extracting(message -> message.getParts(0).getText())
                .containsExactly("One.", "One.", "Two.");
    }

    @Test
    void anEngineThatIsSlowToLetGoDoesNotHoldUpTheSession() {
        Gate slow = caller.mesh.stages.thinker.holdAfter(1).ignoringAborts();
        caller.add(Requests.text("One."));
        caller.send(command().setRespond(StartReply.getDefaultInstance()));
        slow.awaitReached();

        caller.send(command().setCancel(CancelReply.getDefaultInstance()));
        assertThat(CompletableFuture.runAsync(() -> caller.until(EventCase.REPLY_ENDED)))
                .satisfies(ended -> await().until(() -> {
                    caller.pass(Duration.ofMillis(250));
                    return ended.isDone();
                }))
                .isCompleted();
        assertThat(caller.ask("Two.").getMessage().getParts(0).getText()).endsWith("Two.");
        assertThat(caller.mesh.switchboard.liveRequests().size())
                .as("the gateway still waits for the first")
                .isOne();
        slow.open();
    }

    @Test
    void aCallCanBeFollowedInTheLogAndDroppedWorkIsNotThere() {
        String id = "session=" + caller.events.getFirst().getSessionId();
        try (Logged log = new Logged()) {
            Gate gate = caller.mesh.stages.thinker.holdAfter(2);
            caller.speak("I would");
            caller.pause(250);
            gate.awaitReached();
            caller.speak("I would like tea.");
            caller.pause(600);
            caller.until(EventCase.REPLY_ENDED);
            caller.send(command().setRetrieve("nothing"));
            assertRefused(
                    () -> caller.sessions.open(Pipelines.OPERATOR, "", null),
                    FailureCode.FAILURE_CODE_FULL,
                    "max_sessions");
            caller.session.close();

            assertThat(log.upTo("state=closed"))
                    .map(line -> line.replaceAll("request=\\S+ | total_ms=\\d+| (voice|prompt|transcriber)_.*", ""))
                    .containsExactly(
                            id + " turn=1 pipeline=omni finish=stop",
                            id + " turn=1 pipeline=omni finish=stop",
                            "refused=session " + id + " pipeline=omni failure=invalid_request param=retrieve",
                            "refused=session pipeline=omni failure=full param=max_sessions",
                            id + " pipeline=omni state=closed replies=1");
        }
    }

    @Test
    void aSpentHistoryLosesWholeTurnsAndKeepsItsInstructions() {
        caller.send(command()
                .setConfigure(SessionSettings.newBuilder()
                        .setInstructions("Be brief.")
                        .setMode(SessionMode.SESSION_MODE_TEXT)));
        for (int turn = 1; turn <= 40; turn++) {
            caller.ask("This is turn " + turn + ".");

            assertThat(caller.lastPrompt()).hasSizeLessThan(16);
            assertThat(caller.lastPrompt()).extracting(Message::getRole).startsWith(Role.ROLE_SYSTEM, Role.ROLE_USER);
        }
        caller.awaitPrompt(start -> start.getPrefillOnly() && start.toString().contains("turn 40"));
    }

    @Test
    void sessionsAreBoundedInNumberAndInIdleTime() {
        assertRefused(
                () -> caller.sessions.open(Pipelines.OPERATOR, "", null),
                FailureCode.FAILURE_CODE_FULL,
                "max_sessions");

        caller.mesh.pass(SessionLimits.MAX_IDLE);
        caller.sessions.tick();

        assertRefused(caller.session::next, FailureCode.FAILURE_CODE_TIMEOUT, "10 minutes");
    }

    @Test
    void closingStopsItsWork() {
        Gate gate = caller.mesh.stages.transcriber.holdAfter(0);
        caller.speak("Hello.");
        caller.pause(600);
        gate.awaitReached();

        caller.session.close();

        awaitStatus(caller.mesh.switchboard, Pipelines::holdsNothing);
        assertThat(caller.sessions.live().size()).isZero();
    }

    private void truncate(Item item, int playedMs) {
        caller.send(command()
                .setTruncate(TruncateItem.newBuilder().setItemId(item.getId()).setAudioEndMs(playedMs)));
    }
}
