package dev.segue.gateway.edge.openai;

import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.edge.http.Field;
import dev.segue.gateway.edge.http.HttpCall;
import dev.segue.proto.SegueException;
import java.io.InputStream;
import java.io.StringWriter;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Parses a JSON request as it arrives. Media fields become {@link Attachment}s without ever being strings, and all the
 * rest is bounded, since a tree takes many times the bytes that spell it.
 */
final class JsonBody {
    private static final Pattern MEDIA = Pattern.compile(
            "messages\\[\\d+]\\.(content\\[\\d+]\\.((image|video)_url(\\.url)?|input_audio\\.data)|audio\\.data)"
                    + "|input\\[\\d+]\\.(content|output)\\[\\d+]\\.image_url");

    /** Room for thousands of messages, or hundreds of tools. */
    private static final int MAX_TOKENS = 200_000;

    private static final int MAX_DEPTH = 128;

    /** Allowed for names and settings on top of {@code max_text_bytes}, which the pipeline then checks exactly. */
    private static final int SPARE_CHARS = 1 << 20;

    /** Charged for each value: about what its node and its place in an object take. */
    private static final int NODE_BYTES = 64;

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final JsonFactory FACTORY = JsonFactory.builder()
            // Callers' names would otherwise be kept from one request to the next.
            .disable(TokenStreamFactory.Feature.INTERN_PROPERTY_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(1024)
                    .maxNumberLength(100)
                    .maxTokenCount(MAX_TOKENS)
                    .maxNestingDepth(MAX_DEPTH)
                    .build())
            .build();

    private final long maxFileBytes;
    private final long maxTextBytes;
    private final LongConsumer hold;
    private long textChars;

    /** {@code hold} is told of the memory that the tree takes beyond the body's own size. */
    JsonBody(long maxFileBytes, long maxTextBytes, LongConsumer hold) {
        this.maxFileBytes = maxFileBytes;
        this.maxTextBytes = maxTextBytes;
        this.hold = hold;
    }

    /** Reads the call's body, whatever its {@code Content-Type}: {@code curl -d} calls everything a form. */
    static Field read(HttpCall call, Plan plan) {
        JsonBody body = new JsonBody(
                highest(plan, Limits::maxInputBytes), highest(plan, Limits::maxTextBytes), call.body()::hold);
        return call.body().parse(body::parse);
    }

    Field parse(InputStream body) {
        try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw SegueException.invalid("body", "The body must be a JSON object.");
            }
            JsonNode root = object(parser, "");
            if (parser.nextToken() != null) {
                throw SegueException.invalid("body", "The body goes on after its JSON object.");
            }
            return new Field("", root);
        } catch (StreamConstraintsException e) {
            throw SegueException.invalid("body", "The JSON is too large: " + plainly(e.getOriginalMessage()));
        } catch (StreamReadException e) {
            TokenStreamLocation at = e.getLocation();
            String place = at == null ? "" : " at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
            throw SegueException.invalid(
                    "body", "The body is not valid JSON%s: %s".formatted(place, plainly(e.getOriginalMessage())));
        } catch (JacksonIOException _) {
            throw SegueException.invalid("body", "The body is not valid JSON: it is not text in UTF-8.");
        }
    }

    private JsonNode value(JsonParser parser, String path) {
        hold.accept(NODE_BYTES);
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(parser, path);
            case START_ARRAY -> array(parser, path);
            case VALUE_STRING -> MEDIA.matcher(path).matches() ? attachment(parser, path) : text(parser);
            case VALUE_NUMBER_INT -> NODES.numberNode(parser.getBigIntegerValue());
            case VALUE_NUMBER_FLOAT -> NODES.numberNode(parser.getDoubleValue());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            default -> NODES.nullNode();
        };
    }

    private ObjectNode object(JsonParser parser, String path) {
        ObjectNode object = NODES.objectNode();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            countText(name.length());
            parser.nextToken();
            object.set(name, value(parser, path.isEmpty() ? name : within(path, "." + name)));
        }
        return object;
    }

    private ArrayNode array(JsonParser parser, String path) {
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            array.add(value(parser, within(path, "[" + array.size() + "]")));
        }
        return array;
    }

    /** Paths serve only to find media, so one that is too long for that stops growing. */
    private static String within(String path, String step) {
        return path.length() > 64 ? path : path + step;
    }

    private JsonNode attachment(JsonParser parser, String path) {
        AttachmentDecoder decoder = new AttachmentDecoder(path, maxFileBytes);
        parser.readString(decoder);
        return NODES.pojoNode(decoder.finish());
    }

    private JsonNode text(JsonParser parser) {
        StringWriter text = new StringWriter() {
            @Override
            public void write(char[] chars, int offset, int length) {
                countText(length);
                super.write(chars, offset, length);
            }
        };
        parser.readString(text);
        return NODES.stringNode(text.toString());
    }

    private void countText(int chars) {
        textChars += chars;
        if (textChars > maxTextBytes + SPARE_CHARS) {
            throw SegueException.invalid(
                    "max_text_bytes",
                    "The request's text is too long: over the limit max_text_bytes of %d.".formatted(maxTextBytes));
        }
    }

    /** Drops the remarks in which Jackson speaks of its own settings. */
    private static String plainly(String message) {
        return message.replaceAll(
                ", from `.*`| \\((not recognized|start marker|for \\w+ starting|consider).*|: enable `.*", "");
    }

    private static long highest(Plan plan, ToLongFunction<Limits> limit) {
        return plan.stages().stream()
                .map(StagePlan::limits)
                .mapToLong(limit)
                .max()
                .orElse(0);
    }
}
