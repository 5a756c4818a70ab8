package dev.segue.kit;

import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.StageHarness;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Abilities;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import java.util.function.Consumer;

/** A stage whose handler is whatever the test says. */
record ScriptedStage(Consumer<Call<SpeakRequest, SpeakResponse>> handler)
        implements Stage<SpeakRequest, SpeakResponse> {
    static StageHarness<SpeakRequest, SpeakResponse> serve(
            int slots, int queueLength, Consumer<Call<SpeakRequest, SpeakResponse>> handler) {
        StagePlan plan = StagePlan.unbudgeted(3, new TestBackend() {}, 1)
                .withLimits(new Limits(slots, queueLength, 1000, 1000, 1000, 1, 1, 1, 1, 1));
        return new StageHarness<>(StageContext.of(plan), new ScriptedStage(handler));
    }

    @Override
    public StageMethod<SpeakRequest, SpeakResponse> method() {
        return StageMethod.SPEAK;
    }

    @Override
    public StageFacts facts() {
        return new StageFacts(ExecutionPlan.getDefaultInstance(), Abilities.getDefaultInstance(), 0);
    }

    @Override
    public void serve(Call<SpeakRequest, SpeakResponse> call) {
        handler.accept(call);
    }

    @Override
    public void close() {}
}
