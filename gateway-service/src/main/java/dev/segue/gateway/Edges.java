package dev.segue.gateway;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.Notice;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.gateway.edge.grpc.GrpcEdge;
import dev.segue.gateway.edge.http.HttpEdge;
import dev.segue.gateway.edge.openai.OpenAiEdge;
import dev.segue.gateway.edge.realtime.RealtimeEdge;
import dev.segue.gateway.edge.web.WebEdge;
import dev.segue.operations.Tls;
import io.grpc.Server;
import java.io.IOException;
import java.net.BindException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerAutoConfiguration;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerServicesAutoConfiguration;
import org.springframework.boot.reactor.netty.autoconfigure.NettyReactiveWebServerAutoConfiguration;
import org.springframework.boot.webflux.autoconfigure.HttpHandlerAutoConfiguration;
import org.springframework.boot.webflux.autoconfigure.WebFluxAutoConfiguration;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.grpc.server.GrpcServerFactory;
import org.springframework.grpc.server.lifecycle.GrpcServerStartedEvent;

/** The gateway's Spring application: the servers through which callers reach the pipeline. */
final class Edges implements AutoCloseable {
    /** Names its auto-configurations, because searching for them slows every start. */
    @SpringBootConfiguration(proxyBeanMethods = false)
    @ImportAutoConfiguration({
        SslAutoConfiguration.class,
        GrpcServerAutoConfiguration.class,
        GrpcServerServicesAutoConfiguration.class,
        NettyReactiveWebServerAutoConfiguration.class,
        HttpHandlerAutoConfiguration.class,
        WebFluxAutoConfiguration.class
    })
    @Import({GrpcEdge.class, HttpEdge.class, OpenAiEdge.class, RealtimeEdge.class, WebEdge.class})
    static class Application {}

    private final ConfigurableApplicationContext context;

    private final Server grpc;
    private @Nullable Server lastGrpc;

    private Edges(ConfigurableApplicationContext context, Server grpc) {
        this.context = context;
        this.grpc = grpc;
    }

    /** The edges get {@code services} as beans. */
    static Edges open(
            List<Object> services, GatewaySettings settings, Tls tls, String host, int httpPort, int grpcPort) {
        SpringApplication spring = new SpringApplication(Application.class);
        spring.setRegisterShutdownHook(false);
        Map<String, Object> properties = new HashMap<>(tls.edgeProperties());
        properties.putAll(Map.of(
                "spring.config.name", "segue-gateway",
                "spring.config.location", "classpath:/",
                "server.address", host,
                "server.port", httpPort,
                "spring.grpc.server.address", host,
                "spring.grpc.server.port", grpcPort,
                "spring.grpc.server.inbound.message.max-size", settings.maxRequestBytes() + "B"));
        spring.setDefaultProperties(properties);
        spring.addInitializers(context -> services.forEach(service ->
                context.getBeanFactory().registerSingleton(service.getClass().getName(), service)));
        CompletableFuture<Server> grpc = new CompletableFuture<>();
        spring.addListeners((ApplicationListener<?>) event -> {
            if (event instanceof GrpcServerStartedEvent started) {
                grpc.complete(started.getServer());
            }
        });
        try {
            return new Edges(spring.run(), grpc.join());
        } catch (RuntimeException e) {
            Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
            if (cause instanceof BindException
                    || String.valueOf(cause.getMessage()).startsWith("bind(")) {
                throw new DeploymentException(
                        "Cannot listen on %s, ports %d and %d: %s. Stop what is using them, or choose others with --port and --grpc-port."
                                .formatted(host, httpPort, grpcPort, cause.getMessage()),
                        e);
            }
            throw e;
        }
    }

    Notice.Ready ports() {
        return new Notice.Ready(
                grpc.getPort(), context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
    }

    /**
     * Has gRPC clients make their next call on a new connection. grpc-java says that only as a server shuts down, so
     * another takes over the port: peers must still be able to abort what runs here.
     */
    void askClientsToReconnect() {
        grpc.shutdown();
        try {
            lastGrpc = context.getBean(GrpcServerFactory.class).createServer().start();
        } catch (IOException e) {
            LoggerFactory.getLogger(Edges.class).warn("The gRPC port is closed while the gateway drains", e);
        }
    }

    @Override
    public void close() {
        Optional<Server> last = Optional.ofNullable(lastGrpc).map(Server::shutdown);
        context.close();
        last.ifPresent(Server::shutdownNow);
    }
}
