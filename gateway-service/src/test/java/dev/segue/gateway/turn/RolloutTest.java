package dev.segue.gateway.turn;

import static dev.segue.gateway.testing.Pipelines.assertRefused;
import static dev.segue.gateway.testing.Pipelines.awaitStatus;
import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.askAloud;
import static dev.segue.gateway.testing.Requests.image;
import static dev.segue.gateway.testing.Requests.recording;
import static dev.segue.gateway.testing.Requests.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.plan.ModelPair;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.v1.Abilities;
import dev.segue.v1.End;
import dev.segue.v1.FailureCode;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Voice;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Replicas of an old model and of a new one, side by side. */
class RolloutTest {
    @AutoClose
    private final ClockedPipeline mesh = new ClockedPipeline();

    @AutoClose
    private final FakeStages next = new FakeStages(FakeStages.YAML, 0);

    @BeforeEach
    void giveTheNextAnotherModel() {
        FakeStages.ROLES.stream()
                .forEach(role -> change(role, Abilities.newBuilder().setModelFingerprint("next")));
    }

    @Test
    void bothServe() {
        join(next, StageRole.THINKER, 1, ModelPair.NONE);

        IntStream.range(0, 6).forEach(number -> answer(ask(text("question " + number))));

        assertThat(mesh.stages.thinker.starts()).hasSize(3);
        assertThat(next.thinker.starts()).hasSize(3);
    }

    @Test
    void aReplyMovesOnlyToItsOwnModel() {
        Gate gate = mesh.stages.thinker.holdAfter(2);
        ReplyStream reply = mesh.start(ask(text("one two three")));
        assertThat(reply.next().getText()).isEqualTo("one");
        gate.awaitReached();
        join(next, StageRole.THINKER, 1, ModelPair.NONE);
        join(mesh.stages, StageRole.THINKER, 2, ModelPair.NONE);

        mesh.stages.killBusy(StageRole.THINKER);

        assertThat(reply.whole().getEnd().getText()).isEqualTo("one two three");
        assertThat(next.thinker.starts()).isEmpty();
    }

    @Test
    void aReplyWhoseModelIsGoneFailsAtOnce() {
        Gate gate = mesh.stages.thinker.holdAfter(2);
        ReplyStream reply = mesh.start(ask(text("one two three")));
        reply.next();
        gate.awaitReached();
        join(next, StageRole.THINKER, 1, ModelPair.NONE);

        mesh.stages.killBusy(StageRole.THINKER);

        assertThat(reply.whole().getEnd().getFailure().getMessage()).contains("A model is being changed");
    }

    @Test
    void aRequestThatHasHadNothingYetMayTakeTheNewModel() {
        Gate gate = mesh.stages.thinker.holdAfter(0);
        ReplyStream reply = mesh.start(ask(text("one")));
        gate.awaitReached();
        join(next, StageRole.THINKER, 1, ModelPair.NONE);

        mesh.stages.killBusy(StageRole.THINKER);

        assertThat(reply.whole().getEnd().getText()).isEqualTo("one");
    }

    @Test
    void embeddingsReachOnlyAThinkerThatTheyWereMadeFor() {
        join(mesh.stages, StageRole.THINKER, 0, new ModelPair("old", "old"));
        join(next, StageRole.VISION, 0, new ModelPair("new", "new"));
        assertRefused(() -> mesh.start(ask(image("cat"))), FailureCode.FAILURE_CODE_UNAVAILABLE, "model");
        assertThat(answer(ask(text("words"))).getText()).isEqualTo("words");

        join(next, StageRole.THINKER, 1, new ModelPair("new", "new"));
        IntStream.range(0, 4).forEach(number -> answer(ask(image("cat " + number))));
        assertThat(next.thinker.starts()).hasSize(4);

        // Only the thinker has changed again.
        join(next, StageRole.THINKER, 1, new ModelPair("new", "tuned"));
        assertThat(answer(ask(image("dog"))).getText()).isEqualTo("dog");
    }

    @Test
    void aNewVoiceIsSpokenByTheReplicaThatHasIt() {
        change(StageRole.TALKER, Abilities.newBuilder().addVoices("en_US-third-medium"));
        join(next, StageRole.TALKER, 1, ModelPair.NONE);

        for (int i = 0; i < 3; i++) {
            answer(askAloud(text("Hello.")).setVoice(Voice.newBuilder().setName("en_US-third-medium")));
        }

        assertThat(next.talker.starts()).hasSize(3);
    }

    @Test
    void aModelThatHearsGetsTheSoundAndTheTranscriberOnlyCaptionsIt() {
        assertThat(answer(ask(recording("Hello."))).getText()).isEqualTo("Hello.");
        change(StageRole.VISION, Abilities.newBuilder().setHears(true));
        join(next, StageRole.VISION, 0, ModelPair.NONE);

        End end = answer(ask(recording("Hello.")));

        assertThat(end.getText()).isEqualTo("the sound itself");
        assertThat(end.getTranscripts(0).getText()).isEqualTo("Hello.");
    }

    private void change(StageRole role, Abilities.Builder changes) {
        next.stage(role)
                .changeAbilities(next.stage(role).facts().abilities().toBuilder()
                        .mergeFrom(changes.build())
                        .build());
    }

    private End answer(GenerateRequest.Builder request) {
        return Pipelines.rest(mesh.start(request)).getLast().getEnd();
    }

    private void join(FakeStages stages, StageRole role, int index, ModelPair pair) {
        StagePlan stage = mesh.pipeline.stage(role).orElseThrow();
        String address = "127.0.0.1:" + stages.addReplica(stage, pair).port();
        mesh.fleet.add(stage.stageId(), index, address);
        awaitStatus(mesh.switchboard, Pipelines::allReady);
    }
}
