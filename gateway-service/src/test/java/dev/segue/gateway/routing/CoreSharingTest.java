package dev.segue.gateway.routing;

import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.text;
import static org.awaitility.Awaitility.await;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.harness.StageHarness;
import dev.segue.kit.Cores;
import dev.segue.kit.StageContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Watches how many of a host's four cores a talker would take. */
class CoreSharingTest {
    @AutoClose
    private final ClockedPipeline mesh = new ClockedPipeline();

    private final StagePlan stage = mesh.pipeline.stage(StageRole.TALKER).orElseThrow();
    private final Cores cores = new Cores(4, 4);

    @AutoClose
    private final StageHarness<?, ?> talker =
            new StageHarness<>(new StageContext(stage, cores, _ -> {}), mesh.stages.talker);

    @BeforeEach
    void join() {
        mesh.fleet.add(stage.stageId(), 1, "127.0.0.1:" + talker.port());
        Pipelines.awaitStatus(mesh.switchboard, Pipelines::allReady);
    }

    @Test
    void aCoreIsLeftToANeighbourWhileItComputes() {
        mesh.stages.thinker.holdAfter(1);

        try (var _ = mesh.start(ask(text("one two three")))) {
            awaitThreads(3);
        }

        awaitThreads(4);
    }

    @Test
    void aCoreIsLeftToAChildWhileItStarts() {
        mesh.fleet.markStarting(stage.stageId(), 2, 1234);
        awaitThreads(3);

        mesh.fleet.markLost(stage.stageId(), 2, "it did not start");
        awaitThreads(4);
    }

    private void awaitThreads(int count) {
        await().until(cores::threads, threads -> threads == count);
    }
}
