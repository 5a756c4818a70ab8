package dev.segue.gateway.session;

import static dev.segue.gateway.session.Caller.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Requests;
import dev.segue.v1.CancelReply;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.ConverseResponse.EventCase;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.Item;
import dev.segue.v1.Message;
import dev.segue.v1.RecordedItem;
import dev.segue.v1.ReplyEnded;
import dev.segue.v1.ReplyInput;
import dev.segue.v1.SessionMode;
import dev.segue.v1.SessionRecord;
import dev.segue.v1.SessionSettings;
import dev.segue.v1.StartReply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LongCallTest {
    private static final String NOTICE = "This call is recorded.";

    @AutoClose
    private final Caller caller = new Caller("history_tokens: 60, session_webhook: 'http://127.0.0.1:1/'");

    @ParameterizedTest
    @EnumSource(names = {"SESSION_MODE_SPEECH", "SESSION_MODE_TEXT"})
    void aGreetingIsSaidOnceAsItIsWrittenAndTheThinkerKnowsIt(SessionMode mode) {
        caller.configure(SessionSettings.newBuilder().setMode(mode).setGreeting(NOTICE));

        Item said =
                caller.until(EventCase.REPLY_ENDED).getReplyEnded().getItems(0).getItem();
        assertThat(said.getMessage().getParts(0).getText()).isEqualTo(NOTICE);
        assertThat(caller.events.stream().anyMatch(event -> event.getPiece().hasAudio()))
                .isEqualTo(mode == SessionMode.SESSION_MODE_SPEECH);
        assertThat(caller.mesh.stages.thinker.starts()).isEmpty();
        caller.configure(SessionSettings.newBuilder().setGreeting(NOTICE));
        caller.ask("Hello.");
        assertThat(caller.lastPromptTexts()).containsExactly("", NOTICE, "Hello.");
    }

    @Test
    void aPipelinesGreetingComesBeforeTheFirstReply() {
        String yaml = FakeStages.YAML.replace(
                "pipeline: omni", "pipelines: [{name: desk, stages: [0, 1, 2, 3], greeting: " + NOTICE + "}]");
        try (Caller desk = new Caller(new ClockedPipeline(yaml, 1))) {
            assertThat(desk.ask("Hello.").getMessage().getParts(0).getText()).isEqualTo(NOTICE);
            assertThat(desk.until(EventCase.REPLY_ENDED)
                            .getReplyEnded()
                            .getItems(0)
                            .getItem()
                            .getMessage()
                            .getParts(0)
                            .getText())
                    .isEqualTo("Hello.");
        }
    }

    @Test
    void aReplyOutOfBandRunsBesideTheConversationAndLeavesNoTrace() {
        String first = caller.add(Requests.text("One."));
        Gate gate = caller.mesh.stages.thinker.holdAfter(0);
        caller.send(command()
                .setRespond(StartReply.newBuilder()
                        .setOutOfBand(true)
                        .setInput(ReplyInput.newBuilder()
                                .addItems(Item.newBuilder().setId(first))
                                .addItems(Item.newBuilder()
                                        .setMessage(Message.newBuilder().addParts(Requests.text("Sum up.")))))));
        gate.awaitReached();
        assertThat(caller.lastPrompt()).singleElement().asString().contains("One.", "Sum up.");

        caller.ask("Two.");
        gate.open();

        assertThat(caller.until(EventCase.REPLY_ENDED)
                        .getReplyEnded()
                        .getItems(0)
                        .toString())
                .contains("Sum up.");
        caller.ask("Three.");
        assertThat(caller.lastPrompt().toString()).doesNotContain("Sum up.");
    }

    @Test
    void repliesOutOfBandAreBoundedAndCancelledByName() {
        List<Gate> gates = Stream.generate(() -> caller.mesh.stages.talker.holdAfter(0))
                .limit(4)
                .toList();
        caller.add(Requests.text("One."));
        for (int i = 0; i <= gates.size(); i++) {
            caller.send(command().setRespond(StartReply.newBuilder().setOutOfBand(true)));
        }
        assertThat(caller.until(EventCase.REFUSED).getRefused().getFailure().getCode())
                .isEqualTo(FailureCode.FAILURE_CODE_FULL);
        String id = caller.events.stream()
                .filter(ConverseResponse::hasReplyStarted)
                .findFirst()
                .orElseThrow()
                .getRequestId();

        caller.send(command().setCancel(CancelReply.newBuilder().setRequestId(id)));

        ConverseResponse ended = caller.until(EventCase.REPLY_ENDED);
        assertThat(ended.getRequestId()).isEqualTo(id);
        assertThat(ended.getReplyEnded().getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_ABORT);
    }

    @Test
    void theRecordHasWhatLeftForRoomButNotWhatWasDeletedOrNeverHeard() throws InterruptedException {
        caller.send(command().setDelete(caller.add(Requests.text("Forget this."))));
        List<String> said = new ArrayList<>();
        for (int turn = 1; turn <= 8; turn++) {
            caller.ask("This is turn " + turn + ".");
            said.addAll(Collections.nCopies(2, "This is turn " + turn + "."));
            caller.pass(Duration.ofMillis(turn < 8 ? 2000 : 300));
        }
        said.set(15, "This is");

        caller.session.close();

        SessionRecord record = caller.records.take();
        assertThat(caller.events).filteredOn(ConverseResponse::hasDeleted).hasSizeGreaterThan(4);
        assertThat(record.getItemsList()).extracting(RecordedItem::getText).isEqualTo(said);
        assertThat(record.getRepliesList()).hasSize(8).allMatch(ReplyEnded::hasVoiceWaitS);
        assertThat(record.getDurationS()).isEqualTo(14.3);
    }

    @Test
    void aClientThatOnlyEndsItsInputIsTakenToHearTheLastReplyOut() throws InterruptedException {
        caller.ask("One two three.");

        caller.session.endInput();

        assertThat(caller.records.take().getItems(1).getText()).isEqualTo("One two three.");
    }
}
