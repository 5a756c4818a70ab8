package dev.segue.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.kit.Call;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** An engine's server-sent events or lines of JSON, one bounded event at a time. A reply that came whole is a single event. */
public final class EngineEvents implements AutoCloseable {
    private final InputStream body;
    private final InputStream buffered;
    private final boolean streamed;
    private final int maxEventBytes;
    private final EngineErrors errors;
    private final Call<?, ?> call;
    private final Call.Subscription closeOnStop;
    private UnaryOperator<JsonNode> translation = UnaryOperator.identity();
    private boolean done;

    EngineEvents(InputStream body, boolean streamed, int maxEventBytes, EngineErrors errors, Call<?, ?> call) {
        this.body = body;
        this.buffered = new BufferedInputStream(body);
        this.streamed = streamed;
        this.maxEventBytes = maxEventBytes;
        this.errors = errors;
        this.call = call;
        this.closeOnStop = call.onStop(this::disconnect);
    }

    /** Waits for the next event; empty at the end. An error that the engine reports is thrown. */
    public Optional<JsonNode> next() {
        if (done) {
            return Optional.empty();
        }
        byte[] data = streamed ? nextData() : rest(maxEventBytes + 1);
        call.throwIfStopped();
        if (data == null) {
            return Optional.empty();
        }
        requireBounded(data.length);
        done = !streamed;
        Optional<JsonNode> event = EngineJson.parse(data);
        if (event.isEmpty() && new String(data, UTF_8).strip().equals("[DONE]")) {
            done = true;
            return event;
        }
        JsonNode json = event.orElseThrow(() -> EngineErrors.malformed("an event that is not JSON"));
        if (json.hasNonNull("error") || json.path("object").asString("").equals("error")) {
            throw errors.of(json);
        }
        return event.map(translation);
    }

    /** Has every event pass through {@code into}. */
    public EngineEvents translated(UnaryOperator<JsonNode> into) {
        translation = into;
        return this;
    }

    /** Whether the engine said that it was done, rather than just falling silent. */
    public boolean sawDone() {
        return done;
    }

    /** Up to {@code maxBytes} of what is left, as it is. */
    public byte[] rest(int maxBytes) {
        try {
            return buffered.readNBytes(maxBytes);
        } catch (IOException e) {
            throw broken(e);
        }
    }

    @Override
    public void close() {
        closeOnStop.close();
        disconnect();
    }

    private byte @Nullable [] nextData() {
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        for (String line = nextLine(); line != null; line = nextLine()) {
            if (line.startsWith("{") && data.size() == 0) {
                return line.getBytes(UTF_8);
            } else if (line.startsWith("data:")) {
                data.writeBytes((line.substring("data:".length()) + "\n").getBytes(UTF_8));
                requireBounded(data.size());
            } else if (line.isBlank() && data.size() > 0) {
                break;
            }
        }
        return data.size() == 0 ? null : data.toByteArray();
    }

    private @Nullable String nextLine() {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try {
            for (int next = buffered.read(); next != '\n'; next = buffered.read()) {
                if (next < 0) {
                    return line.size() == 0 ? null : line.toString(UTF_8);
                }
                line.write(next);
                requireBounded(line.size());
            }
        } catch (IOException e) {
            throw broken(e);
        }
        return line.toString(UTF_8);
    }

    private void requireBounded(int bytes) {
        if (bytes > maxEventBytes) {
            throw EngineErrors.malformed("an event of more than " + maxEventBytes + " bytes");
        }
    }

    private RuntimeException broken(IOException cause) {
        call.throwIfStopped();
        return errors.lost(cause);
    }

    private void disconnect() {
        try {
            body.close();
        } catch (IOException _) {
            // It is closed either way.
        }
    }
}
