package dev.segue.gateway.edge.realtime;

import dev.segue.deployment.plan.Plan;
import dev.segue.gateway.access.Team;
import dev.segue.gateway.edge.http.Visit;
import dev.segue.gateway.session.Sessions;
import dev.segue.gateway.turn.Switchboard;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;

/** {@code /v1/realtime}: live sessions over WebSocket, in OpenAI's Realtime protocol. */
@Configuration(proxyBeanMethods = false)
public class RealtimeEdge {
    /** The largest image that a stage takes by default, in base64. */
    private static final int MAX_MESSAGE_BYTES = 48 << 20;

    /** A browser that offers its key as a subprotocol offers this one too, and needs it chosen. */
    private static final String SUBPROTOCOL = "realtime";

    @Bean
    RouterFunction<ServerResponse> realtimeRoute(Sessions sessions, Switchboard switchboard) {
        Plan plan = switchboard.plan();
        int maxBytes = (int) Math.min(MAX_MESSAGE_BYTES, plan.gateway().maxRequestBytes());
        ClientEvents clientEvents = new ClientEvents(maxBytes);
        return RouterFunctions.route()
                .GET("/v1/realtime", request -> {
                    boolean transcription = request.queryParam("intent")
                            .filter("transcription"::equals)
                            .isPresent();
                    boolean extended = request.queryParam("segue_events")
                            .filter("true"::equals)
                            .isPresent();
                    String model = request.queryParam("model").orElse("");
                    Team team = Visit.team(request.exchange());
                    String traceparent = request.headers().firstHeader("traceparent");
                    return Socket.accept(
                                    request.exchange(),
                                    SUBPROTOCOL,
                                    maxBytes,
                                    switchboard.memory().requests(),
                                    socket -> new RealtimeCall(socket, clientEvents, extended)
                                            .run(() -> sessions.open(team, model, traceparent), transcription))
                            .then(Mono.empty());
                })
                .build();
    }
}
