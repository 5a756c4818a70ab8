package dev.segue.gateway.edge.http;

import dev.segue.gateway.access.Keyring;
import dev.segue.gateway.edge.Aborts;
import dev.segue.gateway.telemetry.Metrics;
import dev.segue.gateway.telemetry.Refusals;
import dev.segue.gateway.turn.Switchboard;
import java.net.InetAddress;
import java.time.Duration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilter;

/** What all HTTP routes share, and the routes that are about the mesh itself. */
@Configuration(proxyBeanMethods = false)
public class HttpEdge {
    /** Event loops of the gateway's own. They stop without Netty's two seconds of grace, since requests have drained. */
    @Bean
    ReactorResourceFactory eventLoops() {
        ReactorResourceFactory loops = new ReactorResourceFactory();
        loops.setUseGlobalResources(false);
        loops.setShutdownQuietPeriod(Duration.ZERO);
        return loops;
    }

    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    WebFilter guard(Keyring keys, Switchboard switchboard, @Value("${server.address}") InetAddress bound) {
        return new Guard(keys, new Origins(switchboard.plan().gateway().allowedOrigins(), bound.isLoopbackAddress()));
    }

    /** A client that kept its connection to a draining gateway would come back to it, and not to the load balancer. */
    @Bean
    WebFilter lastUseOfTheConnection(Switchboard switchboard) {
        return (exchange, chain) -> {
            if (switchboard.isDraining()
                    && !"websocket"
                            .equalsIgnoreCase(exchange.getRequest().getHeaders().getUpgrade())) {
                exchange.getResponse().getHeaders().setConnection("close");
            }
            return chain.filter(exchange);
        };
    }

    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    WebExceptionHandler httpErrors(Refusals refusals) {
        return new HttpErrors(refusals);
    }

    @Bean
    BlockingRoutes blockingRoutes(Switchboard switchboard) {
        return new BlockingRoutes(switchboard);
    }

    @Bean
    RouterFunction<ServerResponse> meshRoutes(
            BlockingRoutes blocking, Switchboard switchboard, Aborts aborts, Metrics metrics) {
        MeshRoutes mesh = new MeshRoutes(switchboard, aborts, metrics);
        return RouterFunctions.route()
                .add(blocking.get("/health", mesh::health))
                .add(blocking.get("/ready", mesh::ready))
                .add(blocking.get("/live", mesh::live))
                .add(blocking.get("/metrics", mesh::metrics))
                .add(blocking.get("/segue/status", mesh::status))
                .add(blocking.post("/segue/requests/{id}/abort", mesh::abort))
                .build();
    }
}
