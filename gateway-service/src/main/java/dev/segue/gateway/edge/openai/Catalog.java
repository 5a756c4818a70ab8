package dev.segue.gateway.edge.openai;

import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.edge.http.Json;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.Switchboard;
import java.time.Instant;
import tools.jackson.databind.node.ObjectNode;

/** The lists of models, which are the pipelines that the caller's key may use. */
final class Catalog {
    private final Switchboard switchboard;
    private final long createdS = Instant.now().getEpochSecond();

    Catalog(Switchboard switchboard) {
        this.switchboard = switchboard;
    }

    void models(HttpCall call) {
        call.send(list(Json.object().put("object", "list"), "data", call));
    }

    /** Gives the pipeline that a request with this name would get. */
    void model(HttpCall call) {
        String name = call.pathVariable("name").substring(1);
        if (name.isEmpty()) {
            models(call);
        } else {
            call.send(describe(call.pipeline(name)));
        }
    }

    /** In the shape that Open WebUI asks for. OpenAI has no such route. */
    void audioModels(HttpCall call) {
        call.send(list(Json.object(), "models", call));
    }

    private ObjectNode list(ObjectNode json, String field, HttpCall call) {
        json.putArray(field)
                .addAll(switchboard.pipelines(call.team()).stream()
                        .map(this::describe)
                        .toList());
        return json;
    }

    private ObjectNode describe(Pipeline pipeline) {
        return Json.object()
                .put("id", pipeline.name())
                .put("object", "model")
                .put("created", createdS)
                .put("owned_by", "segue");
    }
}
