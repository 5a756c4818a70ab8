package dev.segue.gateway.edge.http;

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

/**
 * A value in a request or in a Realtime event, and the path that names it in errors. Null and absent are the same,
 * except to {@link #isNull}. Reading it as what it is not refuses the request, without repeating the value.
 */
public record Field(String path, JsonNode json) {

    public boolean isPresent() {
        return !json.isMissingNode() && !json.isNull();
    }

    public boolean isNull() {
        return json.isNull();
    }

    public boolean is(String text) {
        return json.isString() && json.stringValue().equals(text);
    }

    /** A member of this object. The members of an absent object are absent. */
    public Field get(String name) {
        expect(!isPresent() || json.isObject(), "an object");
        return new Field(path.isEmpty() ? name : path + "." + name, json.path(name));
    }

    public Field or(Field other) {
        return isPresent() ? this : other;
    }

    public Field required() {
        if (!isPresent()) {
            throw wrong("is missing");
        }
        return this;
    }

    public <T> Optional<T> optional(Function<Field, T> reading) {
        return isPresent() ? Optional.of(reading.apply(this)) : Optional.empty();
    }

    /** The items of this array; none if it is absent. */
    public List<Field> items() {
        expect(!isPresent() || json.isArray(), "an array");
        return IntStream.range(0, json.size())
                .mapToObj(index -> new Field(path + "[" + index + "]", json.get(index)))
                .toList();
    }

    /** For the fields that take one value or an array of them. */
    public List<Field> oneOrMany() {
        return json.isArray() || !isPresent() ? items() : List.of(this);
    }

    public String text() {
        expect(json.isString(), "a string");
        return json.stringValue();
    }

    public String textOr(String fallback) {
        return isPresent() ? text() : fallback;
    }

    /** False if absent. */
    public boolean flag() {
        expect(!isPresent() || json.isBoolean(), "true or false");
        return isPresent() && json.booleanValue();
    }

    public float number() {
        return anyNumber().floatValue();
    }

    public double preciseNumber() {
        return anyNumber().doubleValue();
    }

    /** Takes 5.0 for 5, as languages with one kind of number write it. */
    public long wholeNumber() {
        expect(
                json.isNumber() && json.canConvertToExactIntegral() && json.canConvertToLong(),
                "a whole number that fits 64 bits");
        return json.longValue();
    }

    public int wholeNumberFrom(int least) {
        long value = wholeNumber();
        requireIntFrom(least, (double) value);
        return (int) value;
    }

    /** Clients work times out from their clocks, so a fraction is rounded. */
    public int roundedCount() {
        double value = preciseNumber();
        requireIntFrom(0, value);
        return (int) Math.round(value);
    }

    /** This object as JSON text. */
    public String objectText() {
        expect(json.isObject(), "an object");
        return json.toString();
    }

    /** The members of this object, as JSON text each; none if it is absent. */
    public Map<String, String> memberTexts() {
        expect(!isPresent() || json.isObject(), "an object");
        return json.propertyStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, member -> member.getValue().toString()));
    }

    /** Decodes {@code text}, which is this value or a part of it. Padding and line breaks are optional. */
    public ByteString base64(String text) {
        String unwrapped = text.replace("\r", "").replace("\n", "").replace(" ", "");
        try {
            return UnsafeByteOperations.unsafeWrap(Base64.getDecoder().decode(unwrapped));
        } catch (IllegalArgumentException _) {
            throw wrong("is not base64");
        }
    }

    public SegueException mustBe(String what) {
        return wrong((isPresent() ? "must be " : "is missing. It must be ") + what);
    }

    /** Only an event can be wrong as a whole: a request's body is known to be an object before it is a field. */
    public SegueException wrong(String finding) {
        return SegueException.invalid(path, (path.isEmpty() ? "An event" : path) + " " + finding + ".");
    }

    public SegueException unsupported(String remedy) {
        return SegueException.unsupported(path, "Segue does not support this value of " + path + ". " + remedy);
    }

    private Number anyNumber() {
        expect(json.isNumber(), "a number");
        return json.numberValue();
    }

    private void requireIntFrom(int least, double value) {
        expect(value >= least && value <= Integer.MAX_VALUE, "from " + least + " to " + Integer.MAX_VALUE);
    }

    private void expect(boolean fits, String what) {
        if (!fits) {
            throw mustBe(what);
        }
    }
}
