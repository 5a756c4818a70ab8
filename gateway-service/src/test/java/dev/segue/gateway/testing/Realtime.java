package dev.segue.gateway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.net.URI;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A Realtime client. JSON may be written with single quotes. */
public final class Realtime implements WebSocket.Listener, AutoCloseable {
    /** The types of the events that have been read, in order. */
    public final List<String> types = new ArrayList<>();

    public final CompletableFuture<Integer> closed = new CompletableFuture<>();

    private final BlockingQueue<JsonNode> received = new LinkedBlockingQueue<>();
    private final StringBuilder message = new StringBuilder();
    private final WebSocket socket;

    public Realtime(int port, String model, String key) {
        socket = Http.CLIENT
                .newWebSocketBuilder()
                .header("Authorization", "Bearer " + key)
                .buildAsync(URI.create("ws://127.0.0.1:" + port + "/v1/realtime?model=" + model), this)
                .join();
    }

    public void send(String json) {
        socket.sendText(json.replace('\'', '"'), true).join();
    }

    /** Fails on an error that comes first. */
    public JsonNode until(String type) {
        while (true) {
            JsonNode event = Uninterruptibles.takeUninterruptibly(received);
            types.add(event.get("type").asString());
            assertThat(event.has("event_id")).isTrue();
            if (types.getLast().equals(type)) {
                return event;
            }
            assertThat(types.getLast()).as("%s", event).isNotEqualTo("error");
        }
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
        message.append(text);
        if (last) {
            received.add(JsonMapper.shared().readTree(message.toString()));
            message.setLength(0);
        }
        return WebSocket.Listener.super.onText(from, text, last);
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
        closed.complete(code);
        return null;
    }

    @Override
    public void close() {
        socket.abort();
    }
}
