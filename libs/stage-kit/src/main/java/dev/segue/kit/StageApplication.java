package dev.segue.kit;

import dev.segue.deployment.Notice;
import dev.segue.deployment.process.StageArguments;
import dev.segue.deployment.process.Supervisor;
import dev.segue.models.ModelStore;
import dev.segue.operations.Exposure;
import dev.segue.operations.Logs;
import dev.segue.operations.Tls;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.grpc.server.lifecycle.GrpcServerLifecycle;

/** The life of a stage process: load, serve, drain. */
public final class StageApplication {
    /** Room for a message's other fields beside the largest input that the limits allow. */
    private static final long ENVELOPE_BYTES = 1 << 20;

    private StageApplication() {}

    /** Returns once the stage serves, and leaves it serving. If it cannot start, says why and exits the JVM. */
    public static void main(String[] args) {
        Supervisor supervisor = Supervisor.of(args);
        try {
            StageArguments arguments = StageArguments.parse(args);
            supervisor.exitWithParent();
            Logs.start(arguments.plan().role().label());
            StageContext context = new StageContext(
                    arguments.plan(), new Cores(arguments.plan().threads()), supervisor::tell);
            StageFactory factory = ((HostedBackend) arguments.plan().backend()).factory(ModelStore.fromEnvironment());
            if (arguments.prepareOnly()) {
                factory.prepare(context);
                System.exit(0);
            }
            Exposure.checkStage(arguments.host(), System.getenv());
            MetricsServer metrics = new MetricsServer();
            if (arguments.metricsPort() != 0) {
                metrics.listen(arguments.host(), arguments.metricsPort());
            }
            ConfigurableApplicationContext spring = serve(arguments, context, factory);
            metrics.reportOn(spring.getBean(StageHost.class));
            int port = spring.getBean(GrpcServerLifecycle.class).getPort();
            LoggerFactory.getLogger(StageApplication.class)
                    .info("The {} serves on {}:{}", arguments.plan().role().label(), arguments.host(), port);
            supervisor.tell(new Notice.Ready(port, arguments.metricsPort()));
        } catch (RuntimeException | LinkageError e) {
            supervisor.fail(e);
        }
    }

    private static ConfigurableApplicationContext serve(
            StageArguments arguments, StageContext context, StageFactory factory) {
        CompletableFuture<StageHost> host = new CompletableFuture<>();
        SpringApplication spring = new SpringApplication(StageConfiguration.class);
        Map<String, Object> properties = new HashMap<>(Tls.from(System.getenv()).stageProperties());
        properties.putAll(Map.of(
                "spring.config.name",
                "segue-stage",
                "spring.config.location",
                "classpath:/",
                "spring.application.name",
                arguments.plan().role().label(),
                "spring.grpc.server.address",
                arguments.host(),
                "spring.grpc.server.port",
                arguments.port(),
                "spring.grpc.server.inbound.message.max-size",
                maxMessageBytes(arguments) + "B"));
        spring.setDefaultProperties(properties);
        // The model loads while Spring starts.
        spring.addListeners((ApplicationListener<?>) event -> {
            if (event instanceof ApplicationEnvironmentPreparedEvent) {
                var _ = host.completeAsync(
                        () -> new StageHost(context, arguments.generation(), arguments.pair(), factory.load(context)),
                        load -> Thread.ofPlatform().name("load").daemon().start(load));
            } else if (event instanceof ContextClosedEvent) {
                host.join().drain(arguments.gateway().drainTimeout());
            }
        });
        spring.addInitializers((GenericApplicationContext beans) -> beans.registerBean(StageHost.class, host::join));
        return spring.run();
    }

    private static long maxMessageBytes(StageArguments arguments) {
        long largest = Math.max(
                arguments.plan().limits().bytesInFlight(),
                arguments.plan().limits().maxInputBytes());
        return Math.min(largest + ENVELOPE_BYTES, Integer.MAX_VALUE);
    }
}
