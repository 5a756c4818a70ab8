package dev.segue.deployment.process;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Notice;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.ModelPair;
import dev.segue.deployment.plan.StagePlan;
import java.io.InputStream;
import java.util.Set;

/**
 * A stage process's command line, with its plan.
 *
 * @param port the gRPC port; 0 for any
 * @param metricsPort 0 for none
 * @param supervised whether a parent reads {@link Notice}s from standard output and holds standard input open
 * @param generation 1 for a replica's first process, and one more for each restart
 * @param prepareOnly download and prepare the model, then exit
 */
public record StageArguments(
        StagePlan plan,
        GatewaySettings gateway,
        ModelPair pair,
        String host,
        int port,
        int metricsPort,
        boolean supervised,
        int generation,
        boolean prepareOnly) {
    private static final String USAGE =
            "Usage: [--host HOST] [--port PORT] [--metrics-port PORT] [--supervised] [--generation N] [--prepare-only]";
    private static final Set<String> SWITCHES = Set.of("--supervised", "--prepare-only");
    private static final Set<String> VALUED =
            Set.of("--stage-id", "--host", "--port", "--metrics-port", "--generation");

    /**
     * The first line of standard input is a {@link Handover}, so call this before anything else reads it. {@code --stage-id}
     * is only there to be seen in a list of processes.
     *
     * @throws DeploymentException if the arguments are not valid
     */
    public static StageArguments parse(String[] args) {
        return parse(args, System.in);
    }

    static StageArguments parse(String[] args, InputStream stdin) {
        CommandLine line = CommandLine.parse(args, SWITCHES, VALUED, USAGE);

        int port = line.port("--port", 9090);
        int metricsPort = line.port("--metrics-port", 0);
        int generation = line.number("--generation", 1, Integer.MAX_VALUE);
        Handover given = Handover.read(stdin);
        return new StageArguments(
                given.plan(),
                given.gateway(),
                given.pair(),
                line.text("--host").orElse("127.0.0.1"),
                port,
                metricsPort,
                line.has("--supervised"),
                generation,
                line.has("--prepare-only"));
    }
}
