package dev.segue.text.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.segue.relay.EngineJson;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import tools.jackson.databind.JsonNode;

/** An OpenAI-compatible server on loopback that records requests and answers them from a script. */
public final class MockEngine implements AutoCloseable {
    public record Request(String path, String authorization, JsonNode body) {}

    public static final String STOP = "{'choices':[{'delta':{},'finish_reason':'stop'}]}";

    public final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
    public volatile int modelsStatus = 200;
    public volatile boolean ollama;
    private final BlockingQueue<HttpHandler> script = new LinkedBlockingQueue<>();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final HttpServer server;

    public MockEngine() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.createContext("/v1/models", exchange -> send(exchange, modelsStatus, "application/json", "{}"));
        Map.of("/api/version", "{\"version\":\"0.30.0\"}", "/api/ps", "{\"models\":[]}")
                .forEach((path, body) -> server.createContext(
                        path, exchange -> send(exchange, ollama ? 200 : 404, "application/json", body)));
        server.createContext("/", exchange -> {
            requests.add(new Request(
                    exchange.getRequestURI().getPath(),
                    exchange.getRequestHeaders().getFirst("Authorization"),
                    EngineJson.parse(exchange.getRequestBody().readAllBytes()).orElseThrow()));
            script.remove().handle(exchange);
        });
        server.start();
    }

    /** JSON in tests is written with single quotes. */
    public static JsonNode json(String text) {
        return EngineJson.parse(text.replace('\'', '"').getBytes(UTF_8)).orElseThrow();
    }

    public static String delta(String fields) {
        return "{'choices':[{'delta':{" + fields + "}}]}";
    }

    public static String event(String data) {
        return "data: " + data.replace('\'', '"') + "\r\n\r\n";
    }

    public URI baseUrl() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/v1");
    }

    public void thenStream(String... events) {
        StringBuilder body = new StringBuilder(": a comment\n\n");
        for (String data : events) {
            body.append(event(data));
        }
        then(exchange -> send(exchange, 200, "text/event-stream", body.toString()));
    }

    public void thenLines(String... lines) {
        then(exchange -> send(
                exchange, 200, "application/x-ndjson", String.join("\n", lines).replace('\'', '"') + "\n"));
    }

    public void thenAnswer(int status, String body) {
        then(exchange -> send(exchange, status, "application/json", body.replace('\'', '"')));
    }

    public void then(HttpHandler handler) {
        script.add(handler);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private static void send(HttpExchange exchange, int status, String type, String body) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }
}
