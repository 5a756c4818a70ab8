package dev.segue.gateway.edge.http;

import com.google.common.primitives.Bytes;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.gateway.access.Team;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.gateway.turn.RequestIds;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.proto.SegueException;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.reactive.function.server.ServerRequest;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerResponse;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * One HTTP request and its response, for the one thread that runs its route.
 *
 * <p>A write returns once the socket has taken its bytes, so nothing queues behind a slow client. If the client has left,
 * or takes nothing for the stalled client timeout, the write throws, and the route should let that pass.
 */
public final class HttpCall implements AutoCloseable {
    static final String REQUEST_ID = "X-Request-Id";

    /** A long body goes in slices, so that a slow client can be told from a stalled one. */
    private static final int SLICE_BYTES = 64 << 10;

    private final ServerRequest request;
    private final Switchboard switchboard;
    private final ServerHttpResponse response;
    private final HttpServerResponse wire;
    private final RequestBody body;
    private final Duration patience;
    private final CompletableFuture<@Nullable Void> over = new CompletableFuture<>();
    private String requestId = "";

    HttpCall(ServerRequest request, Switchboard switchboard) {
        GatewaySettings settings = switchboard.plan().gateway();
        this.switchboard = switchboard;
        this.request = request;
        this.response = request.exchange().getResponse();
        this.wire = ServerHttpResponseDecorator.getNativeResponse(response);
        this.body = new RequestBody(
                request.exchange(), settings, switchboard.memory().requests());
        this.patience = settings.stalledClientTimeout();
    }

    /** Only for a route that is guarded. */
    public Team team() {
        return Visit.team(request.exchange());
    }

    /** The one that {@code model} picks. From here on a refusal is counted under its name. */
    public Pipeline pipeline(String model) {
        Pipeline pipeline = switchboard.pipeline(team(), model);
        Visit.attribute(request.exchange(), pipeline.attribution());
        return pipeline;
    }

    public String queryParam(String name) {
        return request.queryParam(name).orElse("");
    }

    public HttpHeaders headers() {
        return request.headers().asHttpHeaders();
    }

    public String pathVariable(String name) {
        return request.pathVariable(name);
    }

    public RequestBody body() {
        return body;
    }

    /** The caller's {@code X-Request-Id}, or a fresh one if it sent none. The response carries it, even as an error. */
    public String requestId() {
        return requestId;
    }

    /** Sets a header of the response, before it is sent or opened. */
    public void setHeader(String name, String value) {
        response.getHeaders().set(name, value);
    }

    /** Runs {@code action} once, when the route ends or as soon as the client leaves. It must not block. */
    public void whenOver(Runnable action) {
        var _ = over.thenRun(action);
    }

    /** Ties a reply to this call: it is closed when the call is over, and the client is hung up on if it is dropped. */
    public ReplyStream own(ReplyStream reply) {
        whenOver(reply::close);
        reply.onDropped(_ -> {
            if (!over.isDone()) {
                hangUp();
            }
        });
        return reply;
    }

    /** Sends a whole response. A long one goes as it is written out, and so without its length. */
    public void send(JsonNode json) {
        byte[] rest = spill(new byte[0], json, () -> open(MediaType.APPLICATION_JSON_VALUE));
        if (isAnswering()) {
            write(rest);
        } else {
            send(MediaType.APPLICATION_JSON_VALUE, rest);
        }
    }

    /** Sends and flushes JSON between two other pieces of the body. */
    public void write(byte[] before, JsonNode json, byte[] after) {
        write(Bytes.concat(spill(before, json, () -> {}), after));
    }

    /** Sends a whole response. */
    public void send(String contentType, byte[] content) {
        response.getHeaders().setContentLength(content.length);
        open(contentType);
        write(content);
    }

    /** Sends the headers of a response whose body is to be written. From here on, throwing breaks the connection. */
    public void open(String contentType) {
        HttpHeaders headers = response.getHeaders();
        headers.set(HttpHeaders.CONTENT_TYPE, contentType);
        headers.setCacheControl("no-store");
        // nginx would otherwise gather a stream into its buffers.
        headers.set("X-Accel-Buffering", "no");
        await(response.setComplete().then(Mono.defer(() -> wire.sendHeaders().then())));
    }

    /** Sends and flushes the next bytes of the body. */
    public void write(byte[] bytes) {
        if (request.method().equals(HttpMethod.HEAD)) {
            return;
        }
        for (int from = 0; from < bytes.length; from += SLICE_BYTES) {
            int length = Math.min(SLICE_BYTES, bytes.length - from);
            // As a Flux, because Reactor Netty takes a single buffer for the whole body, and drops it after headers.
            await(wire.send(Flux.just(Unpooled.wrappedBuffer(bytes, from, length)))
                    .then());
        }
    }

    @Override
    public void close() {
        over.complete(null);
        body.release();
    }

    /** Refuses an id that is not safe in a header or a log. */
    void nameRequest() {
        requestId = RequestIds.orFresh(Objects.requireNonNullElse(headers().getFirst(REQUEST_ID), ""));
        setHeader(REQUEST_ID, requestId);
    }

    void clientLeft() {
        over.complete(null);
    }

    boolean isAnswering() {
        return response.isCommitted();
    }

    /** Ends a response that can no longer become an error, in a way that no client takes for a whole one. */
    void breakOff(Throwable why) {
        if (!(why instanceof ClientGone || why instanceof SegueException)) {
            var _ = HttpErrors.unexpected(why);
        }
        hangUp();
    }

    /** Writes all but the last slice, which it returns. Speech as base64 is too large to be held beside the speech. */
    private byte[] spill(byte[] before, JsonNode json, Runnable open) {
        ByteArrayOutputStream slice = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int from, int length) {
                if (size() >= SLICE_BYTES) {
                    if (!isAnswering()) {
                        open.run();
                    }
                    HttpCall.this.write(toByteArray());
                    reset();
                }
                super.write(bytes, from, length);
            }
        };
        slice.writeBytes(before);
        JsonMapper.shared().writeValue(slice, json);
        return slice.toByteArray();
    }

    private void hangUp() {
        var _ = ((Connection) wire).channel().close();
    }

    private void await(Mono<Void> write) {
        if (over.isDone()) {
            throw new ClientGone();
        }
        try {
            write.toFuture().get(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new ClientGone();
        } catch (ExecutionException | TimeoutException _) {
            throw new ClientGone();
        }
    }
}
