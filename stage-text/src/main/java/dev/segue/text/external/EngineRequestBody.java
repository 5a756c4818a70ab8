package dev.segue.text.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.segue.relay.EngineJson;
import dev.segue.relay.EngineRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/** A request's JSON. Its files become base64 only as they are sent, so that no second copy of them is held. */
public final class EngineRequestBody {
    /** A multiple of three, so that the chunks' base64 joins. */
    private static final int CHUNK_BYTES = 48 << 10;

    private final ObjectNode json = EngineJson.object();
    private final List<ByteString> files = new ArrayList<>();
    private final String mark = UUID.randomUUID().toString();

    public ObjectNode json() {
        return json;
    }

    /** Returns text that stands for the file's base64. Files must be attached in the order in which they stand. */
    String attach(ByteString file) {
        files.add(file);
        return mark;
    }

    public EngineRequest to(String path) {
        String[] between = new String(EngineJson.write(json), UTF_8).split(mark, -1);
        List<BodyPublisher> parts = new ArrayList<>(List.of(BodyPublishers.ofString(between[0])));
        for (int index = 0; index < files.size(); index++) {
            parts.add(base64(files.get(index)));
            parts.add(BodyPublishers.ofString(between[index + 1]));
        }
        return EngineRequest.json(path, BodyPublishers.concat(parts.toArray(BodyPublisher[]::new)));
    }

    private static BodyPublisher base64(ByteString file) {
        if (file.isEmpty()) {
            return BodyPublishers.noBody();
        }
        Iterable<byte[]> chunks = () -> IntStream.iterate(0, at -> at < file.size(), at -> at + CHUNK_BYTES)
                .mapToObj(at -> file.substring(at, Math.min(at + CHUNK_BYTES, file.size())))
                .map(chunk -> Base64.getEncoder().encode(chunk.toByteArray()))
                .iterator();
        return BodyPublishers.fromPublisher(BodyPublishers.ofByteArrays(chunks), 4L * Math.ceilDiv(file.size(), 3));
    }
}
