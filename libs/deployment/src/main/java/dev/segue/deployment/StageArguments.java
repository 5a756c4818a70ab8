package dev.segue.deployment;

import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.sizing.Planner;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Set;

/**
 * A stage process's command line, with its plan.
 *
 * @param pair none for a gateway's own replicas, which all have one plan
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
    /** Takes the place of {@code --config}: the first line of standard input is a {@link Handover}. */
    public static final String PLAN_ON_STDIN = "--plan-on-stdin";

    private static final String USAGE = "Usage: [--config FILE] --stage-id N [--host HOST] [--port PORT]"
            + " [--metrics-port PORT] [--supervised] [--generation N] [--prepare-only]";
    private static final Set<String> SWITCHES = Set.of("--supervised", "--prepare-only", PLAN_ON_STDIN);
    private static final Set<String> VALUED =
            Set.of("--config", "--stage-id", "--host", "--port", "--metrics-port", "--generation");

    /**
     * Sizes the one stage that the arguments name, whether or not the file gives it an endpoint. Call this before
     * anything else reads standard input.
     *
     * @throws DeploymentException if the arguments or the file are not valid
     */
    public static StageArguments parse(String[] args) {
        return parse(args, System.in);
    }

    static StageArguments parse(String[] args, InputStream stdin) {
        CommandLine line = CommandLine.parse(args, SWITCHES, VALUED, USAGE);
        if (!line.has("--stage-id")) {
            throw new DeploymentException("--stage-id is required. " + USAGE);
        }
        int stageId = line.number("--stage-id", 0, Integer.MAX_VALUE);
        int port = line.port("--port", 9090);
        int metricsPort = line.port("--metrics-port", 0);
        int generation = line.number("--generation", 1, Integer.MAX_VALUE);
        Handover given;
        ModelPair pair = ModelPair.NONE;
        if (line.has(PLAN_ON_STDIN)) {
            given = Handover.read(stdin);
        } else {
            DeployFile file =
                    DeployFile.read(line.text("--config").map(Path::of).orElse(null));
            given = new Handover(Planner.forThisHost().planOne(file, stageId), file.gateway());
            pair = ModelPair.of(file, stageId);
        }
        return new StageArguments(
                given.plan(),
                given.gateway(),
                pair,
                line.text("--host").orElse("127.0.0.1"),
                port,
                metricsPort,
                line.has("--supervised"),
                generation,
                line.has("--prepare-only"));
    }
}
