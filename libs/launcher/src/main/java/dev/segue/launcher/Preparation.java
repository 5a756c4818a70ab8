package dev.segue.launcher;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Notice;
import dev.segue.deployment.child.ChildProcess;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.StagePlan;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/** Downloads and prepares a stage's model, in the stage's own program, without serving it. */
public final class Preparation {
    private Preparation() {}

    /**
     * Blocks until the model is prepared.
     *
     * @throws DeploymentException with the cause if it cannot be; also if the thread is interrupted
     */
    public static void run(StagePlan stage, Consumer<Notice.Progress> progress, Consumer<String> output) {
        String failed = "Stage " + stage.stageId() + " (" + stage.role().label() + ") could not be prepared: ";
        try {
            Worker worker = Worker.ofStage(
                    Install.current().providing(stage, progress, () -> false),
                    stage,
                    GatewaySettings.DEFAULTS,
                    List.of("--prepare-only"),
                    progress,
                    output);
            try (ChildProcess process = worker.process()) {
                if (process.onExit().get() != 0) {
                    throw new DeploymentException(failed + worker.ended().get());
                }
            }
        } catch (IOException | ExecutionException e) {
            throw new DeploymentException(failed + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DeploymentException(failed + "interrupted", e);
        }
    }
}
