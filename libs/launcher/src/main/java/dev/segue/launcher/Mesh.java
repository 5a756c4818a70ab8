package dev.segue.launcher;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Notice;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.child.ChildProcess;
import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.planner.Plans;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A whole mesh, started from a program: a gateway process and the stages under it. It ends when it is closed or when this
 * process dies.
 */
public final class Mesh implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";

    /** What the gateway gets, beyond its own drain and its stages', to exit. */
    private static final Duration EXIT_TIME = Duration.ofSeconds(10);

    private final ChildProcess gateway;
    private final Notice.Ready ports;
    private final Duration grace;

    private Mesh(ChildProcess gateway, Notice.Ready ports, Duration grace) {
        this.gateway = gateway;
        this.ports = ports;
        this.grace = grace;
    }

    /** Starts a deploy.yaml, or the default pipeline for null, as {@link Builder#start} does. */
    public static Mesh start(@Nullable Path config) {
        return builder().config(config).start();
    }

    public static Mesh start(@Nullable Path config, Map<String, String> environment) {
        return builder().config(config).environment(environment).start();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** {@code HOST:PORT}. */
    public String grpcAddress() {
        return LOOPBACK + ":" + ports.grpcPort();
    }

    /** {@code HOST:PORT}. */
    public String httpAddress() {
        return LOOPBACK + ":" + ports.httpPort();
    }

    /** The gateway's. */
    public long pid() {
        return gateway.pid();
    }

    /** Lets running replies finish, then returns once every process is gone. */
    @Override
    public void close() {
        gateway.stop(grace);
    }

    /** By default: the default pipeline, on any free loopback ports, with its logs and progress on standard error. */
    public static final class Builder {
        private final Map<String, String> environment = new HashMap<>();
        private @Nullable Path config;
        private @Nullable Path install;
        private @Nullable Set<StageRole> roles;
        private String pipeline = "";
        private int httpPort;
        private int grpcPort;
        private Consumer<String> output = ProgressBars.onStandardError()::println;
        private Consumer<Notice.Progress> progress = ProgressBars.onStandardError()::update;

        private Builder() {}

        public Builder config(@Nullable Path file) {
            config = file;
            return this;
        }

        /** The folder that holds Segue's {@code lib}, in place of the {@code segue.install} property. */
        public Builder install(Path folder) {
            install = folder.toAbsolutePath().normalize();
            return this;
        }

        /** Variables for every process of the mesh, beside those that they inherit. */
        public Builder environment(Map<String, String> variables) {
            environment.putAll(variables);
            return this;
        }

        /** With {@link #only}, the pipeline to serve in place of the first. */
        public Builder pipeline(String name) {
            pipeline = name;
            return this;
        }

        /** Serves one pipeline, and leaves out its stages in any other role. */
        public Builder only(Set<StageRole> wanted) {
            roles = Set.copyOf(wanted);
            return this;
        }

        /** 0 takes any free port. */
        public Builder ports(int http, int grpc) {
            httpPort = http;
            grpcPort = grpc;
            return this;
        }

        /** Gets the log lines of all the mesh's processes. */
        public Builder onOutput(Consumer<String> consumer) {
            output = consumer;
            return this;
        }

        public Builder onProgress(Consumer<Notice.Progress> consumer) {
            progress = consumer;
            return this;
        }

        /**
         * Blocks until every stage is ready, which the first time includes downloading and preparing the models.
         *
         * @throws DeploymentException with the cause, once no process is left; also if the thread is interrupted
         */
        public Mesh start() {
            DeployFile file = DeployFile.read(config);
            GatewaySettings settings = (roles == null ? file : file.keeping(pipeline, roles)).gateway();
            Worker gateway;
            try {
                gateway = new Worker(jvm(settings).child(), progress, output);
            } catch (IOException e) {
                throw new DeploymentException("Cannot start the gateway: " + e.getMessage(), e);
            }
            CompletableFuture<String> ended = gateway.ended();
            try {
                CompletableFuture.anyOf(gateway.ready(), ended).get();
            } catch (InterruptedException | ExecutionException e) {
                gateway.process().close();
                if (e instanceof InterruptedException) {
                    Thread.currentThread().interrupt();
                }
                throw new DeploymentException("The start was interrupted.", e);
            }
            if (ended.isDone()) {
                gateway.process().close();
                throw new DeploymentException("The mesh did not start: " + ended.join());
            }
            Duration grace = settings.drainTimeout().multipliedBy(2).plus(EXIT_TIME);
            return new Mesh(gateway.process(), gateway.ready().join(), grace);
        }

        private Jvm jvm(GatewaySettings settings) {
            List<String> arguments = new ArrayList<>(List.of("--host", LOOPBACK, "--supervised"));
            arguments.addAll(List.of("--port", Integer.toString(httpPort), "--grpc-port", Integer.toString(grpcPort)));
            if (config != null) {
                arguments.addAll(List.of("--config", config.toAbsolutePath().toString()));
            }

            return Jvm.gateway(
                    new Install(install == null ? Install.defaultRoot() : install, Map.copyOf(environment)),
                    settings,
                    narrowing(),
                    arguments);
        }

        private List<String> narrowing() {
            if (roles == null) {
                return List.of();
            }
            String labels = roles.stream().sorted().map(StageRole::label).collect(Collectors.joining(","));
            return List.of("-D" + Plans.ROLES_PROPERTY + "=" + labels, "-D" + Plans.PIPELINE_PROPERTY + "=" + pipeline);
        }
    }
}
