package dev.segue.gateway.edge.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.gateway.edge.http.HttpErrors;
import dev.segue.proto.SegueException;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** Server-sent events. Each is flushed as it is sent. */
final class EventStream {
    private static final byte[] DATA = "data: ".getBytes(UTF_8);
    private static final byte[] END = "\n\n".getBytes(UTF_8);

    private final HttpCall call;

    private EventStream(HttpCall call) {
        this.call = call;
    }

    /** Opens a stream for {@code events} to fill. If that fails, an error is the stream's last event. */
    static void serve(HttpCall call, Consumer<EventStream> events) {
        call.open("text/event-stream; charset=utf-8");
        EventStream stream = new EventStream(call);
        try {
            events.accept(stream);
        } catch (SegueException e) {
            stream.send(HttpErrors.body(e.failure()).put("type", "error"));
        }
    }

    void send(JsonNode event) {
        call.write(DATA, event, END);
    }

    /** With its {@code type} as the event's name too. */
    void sendNamed(JsonNode event) {
        call.write(Bytes.concat(("event: " + event.get("type").asString() + "\n").getBytes(UTF_8), DATA), event, END);
    }

    void sendDone() {
        call.write(Bytes.concat(DATA, "[DONE]".getBytes(UTF_8), END));
    }
}
