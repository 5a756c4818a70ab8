package dev.segue.relay;

import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import tools.jackson.databind.JsonNode;

/** A POST to an engine. */
public record EngineRequest(String path, String contentType, BodyPublisher body) {
    static final String JSON = "application/json";

    public static EngineRequest json(String path, BodyPublisher body) {
        return new EngineRequest(path, JSON, body);
    }

    public static EngineRequest json(String path, JsonNode body) {
        return json(path, BodyPublishers.ofByteArray(EngineJson.write(body)));
    }
}
