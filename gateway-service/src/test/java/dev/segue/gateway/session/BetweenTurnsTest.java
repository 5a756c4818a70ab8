package dev.segue.gateway.session;

import static dev.segue.gateway.session.Caller.command;
import static dev.segue.gateway.testing.Pipelines.assertRefused;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.v1.CommitAudio;
import dev.segue.v1.ConverseResponse.EventCase;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.Item;
import dev.segue.v1.Message;
import dev.segue.v1.PlacedItem;
import dev.segue.v1.Role;
import dev.segue.v1.StartReply;
import dev.segue.v1.ToolCall;
import dev.segue.v1.TurnDetection;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** When a gateway that is being replaced lets a session go. */
class BetweenTurnsTest {
    @AutoClose
    private final Caller caller = new Caller("max_sessions: 2");

    @Test
    void anIdleSessionEndsAtOnceAndNoOtherOpens() {
        caller.sessions.endBetweenTurns().join();

        assertEnds();
        assertRefused(
                () -> caller.sessions.open(caller.mesh.pipeline.team(), "", null),
                FailureCode.FAILURE_CODE_UNAVAILABLE,
                "shutting down");
    }

    @Test
    void aSpeakerIsHeardOutAndAnsweredAndTheAnswerIsPlayed() {
        caller.speak("Hello");
        caller.until(EventCase.SPEECH_STARTED);

        var _ = caller.sessions.endBetweenTurns();
        caller.speak("Hello there.");
        caller.pause(600);

        assertThat(caller.until(EventCase.HEARD).getHeard().getTranscript().getText())
                .isEqualTo("Hello there.");
        assertIsAnsweredAndEnds();
    }

    @Test
    void aClientThatEndsItsOwnTurnsMayCommitAndAsk() {
        caller.detect(TurnDetection.newBuilder().setEnabled(false));
        caller.speak("Hello there.");

        var _ = caller.sessions.endBetweenTurns();
        caller.send(command().setCommit(CommitAudio.getDefaultInstance()));
        caller.until(EventCase.HEARD);
        caller.send(command().setRespond(StartReply.getDefaultInstance()));

        assertIsAnsweredAndEnds();
    }

    @Test
    void aToolCallMayGetItsResultAndTheReplyToThat() {
        add(Message.newBuilder()
                .setRole(Role.ROLE_ASSISTANT)
                .addToolCalls(ToolCall.newBuilder().setId("1").setName("time").setArguments("{}")));

        var _ = caller.sessions.endBetweenTurns();
        caller.pass(Duration.ofSeconds(5));
        caller.catchUp();
        add(Message.newBuilder().setRole(Role.ROLE_TOOL).setToolCallId("1").addParts(text("Noon.")));
        caller.send(command().setRespond(StartReply.getDefaultInstance()));

        assertIsAnsweredAndEnds();
    }

    @Test
    void aMessageWhoseReplyIsNeverAskedForDoesNotHoldItUp() {
        caller.add(text("By the way."));

        var _ = caller.sessions.endBetweenTurns();
        caller.catchUp();
        caller.pass(Duration.ofSeconds(2));

        assertEnds();
    }

    private void add(Message.Builder message) {
        caller.send(command()
                .setAddItem(PlacedItem.newBuilder().setItem(Item.newBuilder().setMessage(message))));
        caller.until(EventCase.ITEM_ADDED);
    }

    private void assertIsAnsweredAndEnds() {
        assertThat(caller.until(EventCase.REPLY_ENDED).getReplyEnded().getFinishReason())
                .isEqualTo(FinishReason.FINISH_REASON_STOP);
        assertThat(caller.catchUp()).as("it is open while the reply plays").isEmpty();
        caller.pass(Duration.ofSeconds(1));
        assertEnds();
    }

    private void assertEnds() {
        assertRefused(caller.session::next, FailureCode.FAILURE_CODE_UNAVAILABLE, "shutting down");
    }
}
