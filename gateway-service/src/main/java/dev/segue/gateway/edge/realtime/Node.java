package dev.segue.gateway.edge.realtime;

import com.google.common.base.CharMatcher;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.segue.proto.SegueException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** A value in a client's event, and its path, which a refusal names. Null counts as absent, except to {@link #isNull}. */
record Node(JsonNode json, String path) {
    private static final CharMatcher LINE_BREAKS = CharMatcher.anyOf("\r\n ");

    Node get(String name) {
        if (isPresent() && !json.isObject()) {
            throw wrong("must be an object");
        }
        return new Node(json.path(name), path.isEmpty() ? name : path + "." + name);
    }

    Node or(Node other) {
        return isPresent() ? this : other;
    }

    boolean isPresent() {
        return !json.isMissingNode() && !json.isNull();
    }

    boolean isNull() {
        return json.isNull();
    }

    boolean is(String text) {
        return json.isString() && json.stringValue().equals(text);
    }

    Node required() {
        if (!isPresent()) {
            throw wrong("is missing");
        }
        return this;
    }

    Optional<String> string() {
        return as(json.isString(), "a string", JsonNode::stringValue);
    }

    String requiredString() {
        return required().string().orElseThrow();
    }

    Optional<Boolean> bool() {
        return as(json.isBoolean(), "true or false", JsonNode::booleanValue);
    }

    Optional<Double> number() {
        return as(json.isNumber(), "a number", value -> value.numberValue().doubleValue());
    }

    /** Clients work times out from their clocks, so a fraction is rounded. */
    Optional<Integer> count() {
        return number().map(value -> {
            if (value < 0 || value > Integer.MAX_VALUE) {
                throw wrong("must be from 0 to " + Integer.MAX_VALUE);
            }
            return (int) Math.round(value);
        });
    }

    Optional<List<Node>> list() {
        return as(
                json.isArray(),
                "an array",
                array -> IntStream.range(0, array.size())
                        .mapToObj(index -> new Node(array.get(index), path + "[" + index + "]"))
                        .toList());
    }

    /** The fields of an object, as JSON text each. */
    Optional<Map<String, String>> fields() {
        return as(
                json.isObject(),
                "an object",
                object -> object.propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, field -> field.getValue().toString())));
    }

    /** Decodes {@code text}, which is this value or a part of it. Padding and line breaks are optional. */
    ByteString base64(String text) {
        try {
            return UnsafeByteOperations.unsafeWrap(Base64.getDecoder().decode(LINE_BREAKS.removeFrom(text)));
        } catch (IllegalArgumentException _) {
            throw wrong("is not base64");
        }
    }

    SegueException wrong(String finding) {
        return SegueException.invalid(path, (path.isEmpty() ? "An event" : path) + " " + finding + ".");
    }

    SegueException unsupported(String remedy) {
        return SegueException.unsupported(path, "Segue does not support this value of " + path + ". " + remedy);
    }

    private <T> Optional<T> as(boolean fits, String kind, Function<JsonNode, T> read) {
        if (isPresent() && !fits) {
            throw wrong("must be " + kind);
        }
        return isPresent() ? Optional.of(read.apply(json)) : Optional.empty();
    }
}
