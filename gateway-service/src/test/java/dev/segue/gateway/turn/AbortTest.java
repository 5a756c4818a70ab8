package dev.segue.gateway.turn;

import static dev.segue.gateway.testing.Pipelines.assertHoldsNothing;
import static dev.segue.gateway.testing.Pipelines.assertRefused;
import static dev.segue.gateway.testing.Pipelines.awaitStatus;
import static dev.segue.gateway.testing.Pipelines.rest;
import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.everything;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.segue.deployment.StageRole;
import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.proto.SegueException;
import dev.segue.v1.End;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.GenerateResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AbortTest {
    @AutoClose
    private final ClockedPipeline mesh = new ClockedPipeline(
            FakeStages.YAML.replace("llamacpp.text.v1,", "llamacpp.text.v1, max_num_seqs: 1, request_timeout_s: 30,"),
            1);

    @ParameterizedTest
    @CsvSource({
        "TRANSCRIBER,0",
        "TRANSCRIBER,2",
        "VISION,0",
        "VISION,1",
        "THINKER,0",
        "THINKER,1",
        "THINKER,9",
        "TALKER,0",
        "TALKER,4"
    })
    void anAbortInAnyPhaseReturnsOnceAllHaveLetGoAndLeavesOneEvent(StageRole role, int outputs) {
        Gate gate = mesh.stages.stage(role).holdAfter(outputs);
        ReplyStream reply = mesh.start(everything().setRequestId("a"));
        gate.awaitReached();

        assertThat(mesh.switchboard.abort(Pipelines.OPERATOR, "a")).isTrue();

        assertThat(gate.isHolding()).isFalse();
        assertHoldsNothing(mesh.switchboard);
        List<GenerateResponse> events = rest(reply);
        assertThat(events).hasSize(1);
        assertThat(events.getFirst().getSeq()).isZero();
        assertThat(events.getFirst().getEnd().getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_ABORT);
    }

    @Test
    void theTerminalEventOfAnAbortHoldsJustWhatWasRead() {
        Gate gate = mesh.stages.thinker.holdAfter(4);
        ReplyStream reply = mesh.start(ask(text("one two three four five")));
        reply.next();
        gate.awaitReached();

        mesh.switchboard.abort(Pipelines.OPERATOR, reply.id());

        assertThat(reply.next().getEnd().getText()).isEqualTo("one");
    }

    @Test
    void abortingAQueuedRequestLeavesTheRunningOneAlone() {
        Gate gate = mesh.stages.thinker.holdAfter(2);
        ReplyStream running = mesh.start(ask(text("one two three")));
        gate.awaitReached();
        ReplyStream queued = mesh.start(ask(text("four")));
        awaitStatus(mesh.switchboard, status -> status.getStages(2).getQueued() == 1);

        mesh.switchboard.abort(Pipelines.OPERATOR, queued.id());

        assertThat(mesh.switchboard.status(Pipelines.OPERATOR).getStages(2).getQueued())
                .isZero();
        gate.open();
        assertThat(running.whole().getEnd().getText()).isEqualTo("one two three");
        assertThat(queued.whole().getEnd().getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_ABORT);
    }

    @Test
    void anIdIsRefusedWhileLiveAndFreeAtOnceAfterAnAbort() {
        Gate gate = mesh.stages.thinker.holdAfter(1);
        ReplyStream first = mesh.start(ask(text("one")).setRequestId("same"));
        gate.awaitReached();
        assertRefused(
                () -> mesh.start(ask(text("two")).setRequestId("same")), FailureCode.FAILURE_CODE_DUPLICATE_ID, "same");

        assertThat(mesh.switchboard.abort(Pipelines.OPERATOR, "same")).isTrue();
        assertThat(mesh.switchboard.abort(Pipelines.OPERATOR, "same")).isFalse();
        ReplyStream second = mesh.start(ask(text("three")).setRequestId("same"));
        first.close();

        assertThat(second.whole().getEnd().getText()).isEqualTo("three");
        assertRefused(
                () -> mesh.switchboard.abort(Pipelines.OPERATOR, "other"), FailureCode.FAILURE_CODE_NOT_FOUND, "other");
    }

    @Test
    void aTimeoutAfterAcceptanceIsTheTerminalEventAndNamesTheLimit() {
        Gate gate = mesh.stages.thinker.holdAfter(2);
        ReplyStream reply = mesh.start(ask(text("one two")));
        reply.next();
        mesh.pass(Duration.ofSeconds(29));
        gate.awaitReached();
        assertThat(gate.isHolding()).isTrue();

        mesh.pass(Duration.ofSeconds(1));

        End end = reply.whole().getEnd();
        assertThat(end.getFailure().getParam()).isEqualTo("request_timeout_s");
        assertThat(end.getText()).isEqualTo("one");
        assertHoldsNothing(mesh.switchboard);
    }

    @Test
    void aClientThatStopsReadingLosesItsCreditAndIsDroppedAfterAMinute() {
        CompletableFuture<Void> withheld = new CompletableFuture<>();
        CompletableFuture<SegueException> dropped = new CompletableFuture<>();
        mesh.stages.talker.onWithheld(() -> withheld.complete(null));
        // The fake makes sound in no time, so it is held until the news of its full outbox can have reached it.
        Gate full = mesh.stages.talker.holdAfter(100);
        ReplyStream stalled = mesh.start(GenerateRequest.newBuilder().setSay("Here are five more words. ".repeat(400)));
        stalled.onDropped(dropped::complete);
        // If that news comes sooner, it never gets as far as the gate.
        await().until(() -> full.isHolding() || withheld.isDone());
        assertThat(mesh.start(ask(text("bystander"))).whole().getEnd().getText())
                .isEqualTo("bystander");
        full.open();
        withheld.join();

        mesh.pass(Duration.ofSeconds(59));
        assertThat(dropped).isNotDone();
        mesh.pass(Duration.ofSeconds(1));

        assertThat(dropped.join()).hasMessageContaining("read nothing for 60 s");
        stalled.abortAndWait();
        assertHoldsNothing(mesh.switchboard);
    }
}
