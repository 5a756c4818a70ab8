package dev.segue.launcher;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.child.ChildProcess;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.StagePlan;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** Fills the services' JDK AOT caches now, for those who will not wait for a serving mesh to do it in a lull. */
public final class StartupCaches {
    private static final Duration TRAINING_TIMEOUT = Duration.ofMinutes(10);
    private static final Duration EXIT_TIME = Duration.ofSeconds(30);

    private final Install install;

    StartupCaches(Install install) {
        this.install = install;
    }

    /** For services that run with these variables beside this process's own, as {@link Mesh.Builder#environment} gives. */
    public static StartupCaches of(Map<String, String> environment) {
        return new StartupCaches(new Install(Install.defaultRoot(), Map.copyOf(environment)));
    }

    /**
     * Starts and stops a stage whose model is prepared, if its cache needs that. One that relays to another engine is left
     * to record its first real start, since starting it may start a whole server.
     *
     * @throws DeploymentException if the stage does not start
     */
    public void train(StagePlan stage, Consumer<String> output) throws IOException, InterruptedException {
        Service service = Service.running(stage.backend());
        if (stage.backend().site() != Backend.Site.IN_STAGE || !needsTraining(service)) {
            return;
        }
        Worker worker = Worker.ofStage(
                install.providing(stage, _ -> {}, () -> false),
                stage,
                GatewaySettings.DEFAULTS,
                List.of("--port", "0"),
                _ -> {},
                output);
        String failed = "Stage " + stage.stageId() + " (" + stage.role().label() + ") did not start: ";
        try (ChildProcess process = worker.process()) {
            CompletableFuture.anyOf(worker.ready(), worker.ended()).get(TRAINING_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            if (!worker.ready().isDone()) {
                throw new DeploymentException(failed + worker.ended().get());
            }
            process.stop(EXIT_TIME);
        } catch (ExecutionException | TimeoutException e) {
            throw new DeploymentException(failed + e, e);
        }
    }

    /** Starts and stops a gateway, if its cache needs that. Its one stage is a socket that never answers. */
    public void trainGateway(Consumer<String> output) throws IOException {
        if (!install.has(Service.GATEWAY) || !needsTraining(Service.GATEWAY)) {
            return;
        }
        Path config = Files.createTempFile("segue-", ".yaml");
        try (ServerSocket silent = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"))) {
            Files.writeString(
                    config,
                    "stages: [{backend: {name: onnx.piper.v1}, endpoint: '127.0.0.1:" + silent.getLocalPort() + "'}]");
            Mesh.builder()
                    .install(install.root())
                    .environment(install.extraEnvironment())
                    .config(config)
                    .onOutput(output)
                    .start()
                    .close();
        } finally {
            Files.deleteIfExists(config);
        }
    }

    /**
     * Builds every cache that what has been recorded would improve. Each takes several seconds.
     *
     * @return the caches that were built
     */
    public List<Path> fill() throws IOException, InterruptedException {
        List<Path> built = new ArrayList<>();
        for (AotCache cache : all(install)) {
            if (cache.build(() -> true) == AotCache.Outcome.BUILT) {
                built.add(cache.file());
            }
        }
        return built;
    }

    static List<AotCache> all(Install install) {
        return Service.all()
                .filter(install::has)
                .flatMap(service -> AotCache.of(install, service).stream())
                .toList();
    }

    private boolean needsTraining(Service service) {
        return AotCache.of(install, service).filter(AotCache::needsTraining).isPresent();
    }
}
