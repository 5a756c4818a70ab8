package dev.segue.gateway.edge.http;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.segue.proto.SegueException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;
import org.springframework.core.codec.DecodingException;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ReactiveHttpInputMessage;
import org.springframework.http.codec.multipart.PartEvent;
import org.springframework.http.codec.multipart.PartEventHttpMessageReader;
import reactor.core.publisher.Flux;

/** A {@code multipart/form-data} body, held once and in memory. */
public final class Form {
    /** Several times what any route has fields for. */
    private static final int MAX_PARTS = 64;

    /** For a part that is not a file. */
    private static final int MAX_FIELD_BYTES = 1 << 20;

    private record Message(HttpHeaders getHeaders, Flux<DataBuffer> getBody) implements ReactiveHttpInputMessage {}

    private final Map<String, List<ByteString>> parts = new HashMap<>();
    private ByteString unfinished = ByteString.EMPTY;

    private Form() {}

    static Form read(HttpHeaders headers, Supplier<Flux<DataBuffer>> body, long maxFileBytes) {
        String type = headers.getFirst(HttpHeaders.CONTENT_TYPE);
        if (type == null || !type.regionMatches(true, 0, "multipart/", 0, "multipart/".length())) {
            throw SegueException.invalid(HttpHeaders.CONTENT_TYPE, "This route takes multipart/form-data.");
        }
        PartEventHttpMessageReader reader = new PartEventHttpMessageReader();
        reader.setMaxParts(MAX_PARTS);
        reader.setMaxInMemorySize(MAX_FIELD_BYTES);
        Form form = new Form();
        try {
            reader.read(ResolvableType.forClass(PartEvent.class), new Message(headers, body.get()), Map.of())
                    .doOnNext(event -> form.add(event, maxFileBytes))
                    .blockLast();
        } catch (DecodingException | IllegalArgumentException | IllegalStateException e) {
            String hint = e instanceof DataBufferLimitException ? " A file's part needs a filename." : "";
            throw SegueException.invalid("body", "The form cannot be read: " + e.getMessage() + "." + hint);
        }
        return form;
    }

    /** Empty if absent. */
    public String text(String name) {
        List<ByteString> values = parts(name);
        return values.isEmpty() ? "" : values.getLast().toStringUtf8().strip();
    }

    /** The SDKs write an array as repeated parts, with or without brackets after the name. */
    public List<String> list(String name) {
        return Stream.concat(parts(name).stream(), parts(name + "[]").stream())
                .map(ByteString::toStringUtf8)
                .filter(value -> !value.isEmpty())
                .toList();
    }

    public ByteString file(String name) {
        List<ByteString> files = parts(name);
        if (files.size() != 1) {
            throw SegueException.invalid(
                    name, "The form needs one part named %s, and has %d.".formatted(name, files.size()));
        }
        return files.getFirst();
    }

    private List<ByteString> parts(String name) {
        return parts.getOrDefault(name, List.of());
    }

    private void add(PartEvent event, long maxFileBytes) {
        byte[] piece = new byte[event.content().readableByteCount()];
        event.content().read(piece);
        unfinished = unfinished.concat(UnsafeByteOperations.unsafeWrap(piece));
        RequestBody.checkFileSize("The file", unfinished.size(), maxFileBytes);
        if (event.isLast()) {
            parts.computeIfAbsent(event.name(), _ -> new ArrayList<>()).add(unfinished);
            unfinished = ByteString.EMPTY;
        }
    }
}
