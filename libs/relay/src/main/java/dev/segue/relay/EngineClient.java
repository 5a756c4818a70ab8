package dev.segue.relay;

import dev.segue.kit.Call;
import dev.segue.kit.CallStopped;
import dev.segue.proto.SegueException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/** HTTP to one engine. Every answer is bounded, and no redirect is followed, so the key goes nowhere else. */
public final class EngineClient implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

    /** For requests that compute nothing. llama-server answers some of them only between batches. */
    private static final Duration SIDE_TIMEOUT = Duration.ofSeconds(30);

    /** The largest is the token ids of the longest text. */
    private static final int MAX_SIDE_BYTES = 16 << 20;

    private static final int MAX_ERROR_BYTES = 64 << 10;

    private final URI base;
    private final EngineKey key;
    private final EngineErrors errors;

    /** Over HTTP/1.1, closing a stream closes its connection, which every server takes as an abort. */
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT)
            .build();

    public EngineClient(URI base, EngineKey key) {
        this.base = base;
        this.key = key;
        this.errors = new EngineErrors(key);
    }

    /** The status that a GET has; empty if nothing answers. */
    public OptionalInt status(URI uri) {
        try {
            HttpResponse<InputStream> response = send(key.sign(HttpRequest.newBuilder(uri)));
            response.body().close();
            return OptionalInt.of(response.statusCode());
        } catch (IOException e) {
            return OptionalInt.empty();
        }
    }

    /** Empty if the engine does not answer with success now. */
    public Optional<JsonNode> tryGet(String path) {
        try {
            return Optional.of(json(send(request(path))));
        } catch (IOException | SegueException e) {
            return Optional.empty();
        }
    }

    /** A quick request, which is not worth aborting. */
    public JsonNode post(String path, JsonNode body) {
        try {
            return json(send(request(EngineRequest.json(path, body))));
        } catch (IOException e) {
            throw errors.lost(e);
        }
    }

    /**
     * Starts a reply. Stopping the call closes the connection.
     *
     * @param headerGrace how long a stopped call still waits for the engine to take the request, if it has not yet
     */
    public EngineEvents stream(EngineRequest request, int maxEventBytes, Call<?, ?> call, Duration headerGrace) {
        call.throwIfStopped();
        CompletableFuture<HttpResponse<InputStream>> pending =
                http.sendAsync(request(request).build(), BodyHandlers.ofInputStream());
        HttpResponse<InputStream> response;
        CompletableFuture<Boolean> giveUp = new CompletableFuture<>();
        var _ = giveUp.thenAccept(pending::cancel);
        try (var _ = call.onStop(() -> {
            var _ = giveUp.completeOnTimeout(true, headerGrace.toNanos(), TimeUnit.NANOSECONDS);
        })) {
            response = pending.get();
        } catch (ExecutionException | CancellationException e) {
            call.throwIfStopped();
            throw errors.lost(e.getCause() == null ? e : e.getCause());
        } catch (InterruptedException e) {
            pending.cancel(true);
            throw interrupted();
        } finally {
            giveUp.cancel(false);
        }
        boolean streamed =
                !response.headers().firstValue("Content-Type").orElse("").contains(EngineRequest.JSON);
        EngineEvents events = new EngineEvents(response.body(), streamed, maxEventBytes, errors, call);
        if (response.statusCode() != 200) {
            try (events) {
                throw errors.of(response.statusCode(), events.rest(MAX_ERROR_BYTES));
            }
        }
        return events;
    }

    @Override
    public void close() {
        http.shutdownNow();
    }

    private HttpRequest.Builder request(String path) {
        return key.sign(HttpRequest.newBuilder(URI.create(base + path).normalize()));
    }

    private HttpRequest.Builder request(EngineRequest post) {
        return request(post.path()).header("Content-Type", post.contentType()).POST(post.body());
    }

    private HttpResponse<InputStream> send(HttpRequest.Builder request) throws IOException {
        try {
            return http.send(request.timeout(SIDE_TIMEOUT).build(), BodyHandlers.ofInputStream());
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    private JsonNode json(HttpResponse<InputStream> response) throws IOException {
        try (InputStream body = response.body()) {
            if (response.statusCode() != 200) {
                throw errors.of(response.statusCode(), body.readNBytes(MAX_ERROR_BYTES));
            }
            return EngineJson.parse(body.readNBytes(MAX_SIDE_BYTES))
                    .orElseThrow(() -> EngineErrors.malformed("bad JSON"));
        }
    }

    private static CallStopped interrupted() {
        Thread.currentThread().interrupt();
        return new CallStopped();
    }
}
