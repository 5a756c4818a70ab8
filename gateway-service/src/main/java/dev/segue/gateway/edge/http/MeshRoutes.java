package dev.segue.gateway.edge.http;

import dev.segue.gateway.edge.Aborts;
import dev.segue.gateway.telemetry.Metrics;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.operations.Exposition;
import dev.segue.proto.SegueException;
import java.util.Optional;

/** Health, status, metrics and abort. */
record MeshRoutes(Switchboard switchboard, Aborts aborts, Metrics metrics) {
    /** For a liveness probe, which must not restart a gateway for the want of a stage. */
    void live(HttpCall call) {
        call.send(Json.object().put("status", "ok"));
    }

    void metrics(HttpCall call) {
        if (!call.team().isOperator()) {
            throw SegueException.forbidden("", "The metrics tell of every key, so they need SEGUE_API_KEY itself.");
        }
        call.send(Exposition.CONTENT_TYPE, metrics.scrape());
    }

    void health(HttpCall call) {
        probe(call, switchboard.unready());
    }

    /** For a load balancer, which must not take every pipeline away for the want of one. */
    void ready(HttpCall call) {
        probe(call, switchboard.useless());
    }

    void status(HttpCall call) {
        call.send(Json.of(switchboard.status(call.team())));
    }

    void abort(HttpCall call) {
        String id = call.pathVariable("id");
        boolean aborted = aborts.abort(call.team(), id);
        call.send(Json.object().put("request_id", id).put("aborted", aborted));
    }

    private void probe(HttpCall call, Optional<String> fault) {
        fault.ifPresent(why -> {
            throw SegueException.unavailable(why);
        });
        live(call);
    }
}
