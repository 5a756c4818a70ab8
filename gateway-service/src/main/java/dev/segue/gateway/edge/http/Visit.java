package dev.segue.gateway.edge.http;

import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.access.Team;
import org.springframework.web.server.ServerWebExchange;

/** What has become known of an HTTP request on its way, kept with its exchange. */
public final class Visit {
    private static final String TEAM = Team.class.getName();
    private static final String ATTRIBUTION = Attribution.class.getName();

    private Visit() {}

    /** Only for a route that is guarded. */
    public static Team team(ServerWebExchange exchange) {
        return exchange.getRequiredAttribute(TEAM);
    }

    static Attribution attribution(ServerWebExchange exchange) {
        return exchange.getAttributeOrDefault(ATTRIBUTION, Attribution.NONE);
    }

    static void admit(ServerWebExchange exchange, Team team) {
        exchange.getAttributes().put(TEAM, team);
        attribute(exchange, Attribution.of(team));
    }

    static void attribute(ServerWebExchange exchange, Attribution whose) {
        exchange.getAttributes().put(ATTRIBUTION, whose);
    }
}
