package dev.segue.cli;

import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.deployment.planner.Planner;
import dev.segue.deployment.process.Handover;
import dev.segue.launcher.Jvm;
import dev.segue.launcher.ProgressBars;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "stage", description = "Serve one replica of one stage, for a gateway that has its endpoint.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RunStage implements Callable<Integer> {
    @Option(names = "--config", paramLabel = "FILE", description = "A deploy.yaml. Default: the built-in pipeline.")
    private @Nullable Path config;

    @Option(names = "--stage-id", paramLabel = "N", required = true, description = "The stage to serve.")
    private int stageId;

    @Option(
            names = "--host",
            paramLabel = "HOST",
            defaultValue = "127.0.0.1",
            description = "The address to listen on. Default: ${DEFAULT-VALUE}.")
    private String host;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            defaultValue = "9090",
            converter = Port.class,
            description = "For gRPC. Default: ${DEFAULT-VALUE}.")
    private int port;

    @Option(
            names = "--metrics-port",
            paramLabel = "PORT",
            converter = Port.class,
            description = "For Prometheus. Default: none.")
    private int metricsPort;

    @Override
    public Integer call() throws IOException {
        DeployFile file = DeployFile.read(config);
        StagePlan stage = Planner.forThisHost().planOne(file, stageId);
        List<String> arguments = new ArrayList<>(List.of("--stage-id", Integer.toString(stageId), "--host", host));
        arguments.addAll(List.of("--port", Integer.toString(port), "--metrics-port", Integer.toString(metricsPort)));
        return Exec.replaceWith(
                Jvm.stage(stage, arguments, ProgressBars.onStandardError()::update),
                new Handover(stage, file.gateway(), file.pairOf(stageId)).toLine());
    }
}
