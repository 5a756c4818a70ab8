package dev.segue.cli;

import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.ledger.Reservations;
import dev.segue.deployment.planner.Plans;
import dev.segue.deployment.planner.SizedPlan;
import dev.segue.launcher.Jvm;
import dev.segue.models.ModelStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "up", description = "Start the gateway and its stages, and serve until Ctrl-C.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Up implements Callable<Integer> {
    @ParentCommand
    private Segue segue;

    @Mixin
    private PipelineOptions pipeline;

    @Option(
            names = "--host",
            paramLabel = "HOST",
            defaultValue = "127.0.0.1",
            description = "The address to listen on. Default: ${DEFAULT-VALUE}.")
    private String host;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            defaultValue = "8080",
            converter = Port.class,
            description = "For HTTP, WebSocket and the web page; 0 for any. Default: ${DEFAULT-VALUE}.")
    private int port;

    @Option(
            names = "--grpc-port",
            paramLabel = "PORT",
            defaultValue = "9090",
            converter = Port.class,
            description = "For gRPC; 0 for any. Default: ${DEFAULT-VALUE}.")
    private int grpcPort;

    @Option(names = "--dry-run", description = "Print the plan and its memory, check that it fits, and load nothing.")
    private boolean dryRun;

    @Override
    public Integer call() throws IOException {
        Path config = pipeline.config(segue);
        if (dryRun) {
            SizedPlan sized = Plans.explain(config);
            sized.plan().stages().stream()
                    .filter(stage -> stage.endpoints().isEmpty())
                    .forEach(stage -> stage.backend().requireFetchable(ModelStore.fromEnvironment()));
            PlanReport.print(sized, segue.out);
            Reservations.checkHost(sized.plan());
            return ExitCode.OK;
        }
        List<String> arguments = new ArrayList<>(
                List.of("--host", host, "--port", Integer.toString(port), "--grpc-port", Integer.toString(grpcPort)));
        if (config != null) {
            arguments.addAll(List.of("--config", config.toString()));
        }
        return Exec.replaceWith(Jvm.gateway(DeployFile.read(config).gateway(), arguments), "");
    }
}
