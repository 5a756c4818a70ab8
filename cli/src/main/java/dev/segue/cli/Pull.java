package dev.segue.cli;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.config.StageEntry;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.deployment.planner.Planner;
import dev.segue.launcher.Preparation;
import dev.segue.launcher.ProgressBars;
import dev.segue.launcher.StartupCaches;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "pull",
        description = "Download and prepare a pipeline's models, so that it starts quickly and offline.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Pull implements Callable<Integer> {
    @ParentCommand
    private Segue segue;

    @Mixin
    private PipelineOptions pipeline;

    @Option(
            names = "--stage-id",
            paramLabel = "N",
            description = "Only this stage. Default: those that the gateway runs itself, or all if it runs none.")
    private @Nullable Integer stageId;

    @Option(names = "--no-models", description = "Only fill the gateway's start-up cache, and any that are recorded.")
    private boolean noModels;

    @Option(names = "--verbose", description = "Show the stages' logs.")
    private boolean verbose;

    @Override
    public Integer call() throws InterruptedException {
        DeployFile file = DeployFile.read(pipeline.config(segue));
        Planner planner = Planner.forThisHost();
        List<StagePlan> stages =
                stageIds(file).stream().map(id -> planner.planOne(file, id)).toList();
        ProgressBars bars = ProgressBars.onStandardError();
        Consumer<String> logs = verbose ? bars::println : _ -> {};
        try {
            for (StagePlan stage : stages) {
                Preparation.run(stage, bars::update, logs);
                bars.clear();
                segue.out.println(
                        "Stage " + stage.stageId() + " (" + stage.role().label() + ") is prepared.");
            }
        } finally {
            bars.clear();
        }
        fillStartupCaches(stages, logs);
        return ExitCode.OK;
    }

    /** A mesh starts without its caches too, so a failure to write one is only a warning. */
    private void fillStartupCaches(List<StagePlan> stages, Consumer<String> logs) throws InterruptedException {
        StartupCaches caches = StartupCaches.of(Map.of());
        segue.err.println("Checking the start-up caches...");
        try {
            for (StagePlan stage : stages) {
                caches.train(stage, logs);
            }
            if (stageId == null) {
                caches.trainGateway(logs);
            }
            caches.fill().forEach(cache -> segue.out.println("Built " + cache));
        } catch (IOException e) {
            segue.err.println("segue: a start-up cache was not built, so starts are slower: " + e.getMessage());
        }
    }

    private List<Integer> stageIds(DeployFile file) {
        if (noModels) {
            return List.of();
        }
        if (stageId != null) {
            return List.of(stageId);
        }
        boolean runsAny = file.stages().stream().anyMatch(StageEntry::isLocal);
        return file.stages().stream()
                .filter(stage -> stage.isLocal() || (!runsAny && stage.role() != StageRole.FILTER))
                .map(StageEntry::stageId)
                .toList();
    }
}
