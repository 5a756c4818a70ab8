package dev.segue.gateway.turn;

import static dev.segue.gateway.testing.Pipelines.assertHoldsNothing;
import static dev.segue.gateway.testing.Pipelines.rest;
import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.askAloud;
import static dev.segue.gateway.testing.Requests.everything;
import static dev.segue.gateway.testing.Requests.recording;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.FakeTalker;
import dev.segue.gateway.testing.Gate;
import dev.segue.v1.End;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.SpokenWord;
import dev.segue.v1.StageTime;
import dev.segue.v1.Tool;
import dev.segue.v1.ToolChoice;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TurnTest {
    @AutoClose
    private final ClockedPipeline mesh = new ClockedPipeline();

    @Test
    void aTurnThroughAllFourStagesIsSummedUpByItsTerminalEvent() {
        List<GenerateResponse> events = rest(mesh.start(everything().setRequestId("mine")));

        End end = events.getLast().getEnd();
        ByteString pcm = ByteString.copyFrom(
                events.stream().map(event -> event.getAudio().getPcm()).toList());
        assertThat(events)
                .extracting(GenerateResponse::getSeq)
                .isEqualTo(LongStream.range(0, events.size()).boxed().toList());
        assertThat(events).extracting(GenerateResponse::getRequestId).containsOnly("mine");
        assertThat(events.getFirst().getHeard().getTranscript().getText()).isEqualTo("It is a ball.");
        assertThat(end.getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_STOP);
        assertThat(end.getText())
                .isEqualTo("A red round thing. It is a ball. Children kick it about. They like it a lot.");
        assertThat(end.getAudioMetadata().getPcmFrames())
                .isEqualTo(17L * FakeTalker.WORD_FRAMES)
                .isEqualTo(pcm.size() / 2);
        assertThat(end.getAudioMetadata().getPcmSha256())
                .isEqualTo(Hashing.sha256().hashBytes(pcm.toByteArray()).toString());
        assertThat(end.getStageTimesList())
                .extracting(StageTime::getRole)
                .containsExactly("transcriber", "vision", "thinker", "talker");
        assertHoldsNothing(mesh.switchboard);
    }

    @Test
    void speechStartsWhileTheThinkerIsStillWriting() {
        Gate thinker = mesh.stages.thinker.holdAfter(10);
        try (ReplyStream reply =
                mesh.start(askAloud(text("One two three four. Five six seven eight nine ten eleven twelve.")))) {
            while (!reply.next().hasAudio()) {
                // Text comes first.
            }
            thinker.awaitReached();

            assertThat(thinker.isHolding()).isTrue();
        }
    }

    @Test
    void withoutOverlapEachStageFinishesBeforeTheNextStarts() {
        try (var serial = new ClockedPipeline(FakeStages.YAML.replace("async_chunk: true", "async_chunk: false"), 1)) {
            Gate thinker = serial.stages.thinker.holdAfter(15);
            ReplyStream reply = serial.start(everything());
            thinker.awaitReached();

            assertThat(serial.stages.talker.starts()).isEmpty();
            thinker.open();
            GenerateResponse only = reply.whole();
            assertThat(only.getSeq()).isZero();
            assertThat(only.getEnd().getAudio())
                    .isEqualTo(mesh.start(everything()).whole().getEnd().getAudio());
        }
    }

    @Test
    void wordsAreTimedAndPlacedInCodePoints() {
        var reply = mesh.start(GenerateRequest.newBuilder().setSay("Hi 🎉 it costs $2.50 now."));

        assertThat(reply.whole().getEnd().getAudio().getWordsList())
                .extracting(
                        SpokenWord::getText, SpokenWord::getTextStart, SpokenWord::getTextEnd, SpokenWord::getStartS)
                .containsSubsequence(tuple("it", 5, 7, 0.25), tuple("costs", 8, 13, 0.5), tuple("$2.50", 14, 19, 0.75));
    }

    @Test
    void aReplyWithNothingToSayEndsNormallyWithNoAudio() {
        End end = mesh.start(askAloud(text("..."))).whole().getEnd();

        assertThat(end.getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_STOP);
        assertThat(end.getAudioMetadata().getPcmFrames()).isZero();
    }

    @Test
    void aToolCallGetsAnIdAndIsNotSpoken() {
        var format = ReplyFormat.newBuilder()
                .addTools(Tool.newBuilder().setName("add"))
                .setToolChoice(ToolChoice.TOOL_CHOICE_REQUIRED);

        End end = mesh.start(askAloud(text("Add.")).setFormat(format)).whole().getEnd();

        assertThat(end.getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_TOOL_CALLS);
        assertThat(end.getToolCalls(0).getId()).startsWith("call_");
        assertThat(end.getToolCalls(0).getArguments()).isEqualTo("{\"a\":1}");
        assertThat(end.getAudioMetadata().getPcmFrames()).isZero();
    }

    @Test
    void aTranscriptionStreamsItsSegments() {
        var events = rest(mesh.start(GenerateRequest.newBuilder()
                .setTranscribe(recording("One.\nTwo.").getRecording())));

        assertThat(events)
                .filteredOn(GenerateResponse::hasHeard)
                .extracting(event -> event.getHeard().getTranscript().getText())
                .containsExactly("One.", " Two.");
        assertThat(events.getLast().getEnd().getTranscripts(0).getText()).isEqualTo("One. Two.");
    }

    @Test
    void aRequestThatNamesNoSettingsGetsTheDefaults() {
        mesh.start(ask(text("Hi"))).whole();

        var sampling = mesh.stages.thinker.starts().getFirst().getSampling();
        assertThat(sampling.hasTemperature())
                .as("the thinker has its own default")
                .isFalse();
        assertThat(sampling.getMinP()).isEqualTo(0.05f);
        assertThat(sampling.hasSeed()).isTrue();
    }
}
