package dev.segue.text.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import tools.jackson.databind.JsonNode;

/** An OpenAI-compatible server on loopback that records requests and answers them from a script. */
final class MockEngine implements AutoCloseable {
    record Request(String path, String authorization, JsonNode body) {}

    static final String STOP = "{'choices':[{'delta':{},'finish_reason':'stop'}]}";

    final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
    volatile int modelsStatus = 200;
    private final BlockingQueue<HttpHandler> script = new LinkedBlockingQueue<>();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final HttpServer server;

    MockEngine() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.createContext("/v1/models", exchange -> send(exchange, modelsStatus, "application/json", "{}"));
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
    static JsonNode json(String text) {
        return EngineJson.parse(text.replace('\'', '"').getBytes(UTF_8)).orElseThrow();
    }

    static String delta(String fields) {
        return "{'choices':[{'delta':{" + fields + "}}]}";
    }

    static String event(String data) {
        return "data: " + data.replace('\'', '"') + "\r\n\r\n";
    }

    URI baseUrl() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/v1");
    }

    void thenStream(String... events) {
        StringBuilder body = new StringBuilder(": a comment\n\n");
        for (String data : events) {
            body.append(event(data));
        }
        then(exchange -> send(exchange, 200, "text/event-stream", body.toString()));
    }

    void thenAnswer(int status, String body) {
        then(exchange -> send(exchange, status, "application/json", body.replace('\'', '"')));
    }

    void then(HttpHandler handler) {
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
