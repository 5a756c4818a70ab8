package dev.segue.gateway.turn;

import static dev.segue.gateway.testing.Pipelines.assertHoldsNothing;
import static dev.segue.gateway.testing.Pipelines.assertRefused;
import static dev.segue.gateway.testing.Pipelines.awaitStatus;
import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.everything;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.proto.SegueException;
import dev.segue.v1.Abilities;
import dev.segue.v1.End;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailoverTest {
    @ParameterizedTest
    @CsvSource({
        "TRANSCRIBER,0",
        "TRANSCRIBER,2",
        "VISION,1",
        "THINKER,0",
        "THINKER,7",
        "THINKER,18",
        "TALKER,0",
        "TALKER,1",
        "TALKER,3",
        "TALKER,7",
        "TALKER,12"
    })
    void noWordOrSampleIsLostOrRepeatedWhenAReplicaDies(StageRole role, int outputs) {
        try (var mesh = new ClockedPipeline(FakeStages.YAML, 2)) {
            End undisturbed = mesh.start(everything()).whole().getEnd();
            Gate gate = mesh.stages.stage(role).holdAfter(outputs);
            ReplyStream reply = mesh.start(everything());
            gate.awaitReached();

            mesh.stages.killBusy(role);

            End end = reply.whole().getEnd();
            assertThat(end.toBuilder().clearStageTimes().build())
                    .isEqualTo(undisturbed.toBuilder().clearStageTimes().build());
            assertThat(end.getStageTimesList())
                    .filteredOn(time -> time.getFailovers() == 1)
                    .extracting(time -> time.getRole())
                    .containsExactly(role.label());
            assertHoldsNothing(mesh.switchboard);
        }
    }

    @Test
    void withNoSpareTheReplyWaitsForTheRestartWhileNewRequestsAreRefused() {
        try (var mesh = new ClockedPipeline()) {
            ReplyStream reply = killThinkerAfterOneWord(mesh);
            assertRefused(
                    () -> mesh.start(ask(text("new"))),
                    FailureCode.FAILURE_CODE_UNAVAILABLE,
                    "thinker (stage 2)",
                    "lost");

            restartThinker(mesh);

            assertThat(reply.whole().getEnd().getText()).isEqualTo("one two three");
        }
    }

    @Test
    void aReplyThatWaitsForARestartCanBeAborted() {
        try (var mesh = new ClockedPipeline()) {
            ReplyStream reply = killThinkerAfterOneWord(mesh);

            assertThat(mesh.switchboard.abort(Pipelines.OPERATOR, reply.id())).isTrue();
            assertHoldsNothing(mesh.switchboard);
        }
    }

    @Test
    void aReplyDoesNotGoOnWithAnotherModel() {
        try (var mesh = new ClockedPipeline()) {
            ReplyStream reply = killThinkerAfterOneWord(mesh);
            mesh.stages.thinker.changeAbilities(
                    Abilities.newBuilder().setModelFingerprint("new").build());

            restartThinker(mesh);

            assertThat(reply.whole().getEnd().getFailure().getMessage()).contains("A model is being changed");
        }
    }

    @Test
    void aRequestMovesAtMostTwice() {
        try (var mesh = new ClockedPipeline(FakeStages.YAML, 4)) {
            Gate gate = mesh.stages.thinker.holdAfter(1);
            ReplyStream reply = mesh.start(ask(text("one two three")));
            reply.awaitAccepted();
            for (int death = 0; death < 3; death++) {
                gate.awaitReached();
                gate = mesh.stages.thinker.holdAfter(1);
                mesh.stages.killBusy(StageRole.THINKER);
            }

            assertThat(reply.whole().getEnd().getFailure().getMessage()).contains("moved 2 times");
            assertThat(mesh.stages.thinker.starts()).hasSize(3);
        }
    }

    @Test
    void anEngineThatCannotResumeMovesOnlyBeforeItsFirstToken() {
        try (var mesh = new ClockedPipeline(FakeStages.YAML, 2)) {
            mesh.stages.thinker.changeAbilities(
                    Abilities.newBuilder().setModelFingerprint("fake").build());
            mesh.switchboard.status(Pipelines.OPERATOR);

            mesh.stages.thinker.holdAfter(1).fail(SegueException.unavailable("The engine went away."));
            assertThat(mesh.start(ask(text("one two"))).whole().getEnd().getText())
                    .isEqualTo("one two");

            mesh.stages.thinker.holdAfter(2).fail(SegueException.unavailable("The engine went away."));
            End end = mesh.start(ask(text("one two"))).whole().getEnd();
            assertThat(end.getFinishReason()).isEqualTo(FinishReason.FINISH_REASON_ERROR);
            assertThat(end.getText()).isEqualTo("one");
        }
    }

    private static ReplyStream killThinkerAfterOneWord(ClockedPipeline mesh) {
        Gate gate = mesh.stages.thinker.holdAfter(2);
        ReplyStream reply = mesh.start(ask(text("one two three")));
        reply.next();
        gate.awaitReached();
        mesh.stages.killBusy(StageRole.THINKER);
        awaitStatus(mesh.switchboard, status -> status.getStages(2).getState().equals("lost"));
        return reply;
    }

    private static void restartThinker(ClockedPipeline mesh) {
        StagePlan thinker = mesh.pipeline.stage(StageRole.THINKER).orElseThrow();
        mesh.fleet.add(
                thinker.stageId(),
                0,
                "127.0.0.1:" + mesh.stages.addReplica(thinker).port());
    }
}
