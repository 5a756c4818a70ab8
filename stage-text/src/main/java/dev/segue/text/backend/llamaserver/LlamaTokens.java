package dev.segue.text.backend.llamaserver;

import dev.segue.relay.EngineClient;
import dev.segue.relay.EngineJson;
import dev.segue.text.external.Markers;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Uses llama-server's own tokeniser to look at a request before it is sent. */
final class LlamaTokens {

    /** Keeps each of the tokeniser's answers to a megabyte or so. */
    private static final int SPELLINGS_PER_REQUEST = 512;

    private final EngineClient client;

    LlamaTokens(EngineClient client) {
        this.client = client;
    }

    /** Defuses what looks like a marker, and whatever else is a control token of this model. */
    void defuse(ObjectNode request) {
        Set<String> controls = Markers.spellings(request).stream()
                .filter(spelling -> !Markers.isSuspect(spelling))
                .gather(Gatherers.windowFixed(SPELLINGS_PER_REQUEST))
                .flatMap(some -> controlsAmong(some).stream())
                .collect(Collectors.toSet());
        Markers.defuse(request, spelling -> Markers.isSuspect(spelling) || controls.contains(spelling));
    }

    /** The prompt's tokens, less its images, whose number the server tells only once it has begun. */
    int[] of(ObjectNode request) {
        String prompt = request.path("prompt").stringValue("");
        if (request.has("messages")) {
            ObjectNode textOnly = request.deepCopy();
            for (JsonNode message : textOnly.path("messages")) {
                if (message.path("content").isArray()) {
                    String text = message.path("content")
                            .valueStream()
                            .map(part -> part.path("text").stringValue(""))
                            .collect(Collectors.joining());
                    ((ObjectNode) message).put("content", text);
                }
            }
            prompt = client.post("/apply-template", textOnly).path("prompt").stringValue("");
        }
        return client.post(
                        "/tokenize", EngineJson.object().put("content", prompt).put("add_special", true))
                .path("tokens")
                .valueStream()
                .mapToInt(token -> token.asInt(0))
                .toArray();
    }

    /** Those that are one token only when the server is told to look for control tokens. */
    private List<String> controlsAmong(List<String> spellings) {
        Set<String> parsed = pieces(spellings, true);
        Set<String> plain = pieces(spellings, false);
        return spellings.stream()
                .filter(spelling -> parsed.contains(spelling) && !plain.contains(spelling))
                .toList();
    }

    private Set<String> pieces(List<String> spellings, boolean parseSpecial) {
        ObjectNode request = EngineJson.object()
                .put("content", String.join("\n", spellings))
                .put("parse_special", parseSpecial)
                .put("with_pieces", true);
        return client.post("/tokenize", request)
                .path("tokens")
                .valueStream()
                .map(token -> token.path("piece").stringValue(""))
                .collect(Collectors.toSet());
    }
}
