package dev.segue.gateway.edge.realtime;

import dev.segue.gateway.edge.http.Field;
import dev.segue.gateway.edge.http.Json;
import dev.segue.v1.WireFormat;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** A session's audio formats, as the protocol names them now and named them before. */
final class FormatJson {
    private record Name(WireFormat format, String type, int rateHz, String older) {}

    /** A type without a rate means its first. */
    private static final List<Name> NAMES = List.of(
            new Name(WireFormat.WIRE_FORMAT_PCM_24K, "audio/pcm", 24_000, "pcm16"),
            new Name(WireFormat.WIRE_FORMAT_PCM_16K, "audio/pcm", 16_000, "pcm16"),
            new Name(WireFormat.WIRE_FORMAT_PCMU, "audio/pcmu", 8000, "g711_ulaw"),
            new Name(WireFormat.WIRE_FORMAT_PCMA, "audio/pcma", 8000, "g711_alaw"));

    private FormatJson() {}

    static WireFormat read(Field format) {
        return NAMES.stream()
                .filter(name -> format.json().isString()
                        ? format.is(name.older()) || format.is(name.type())
                        : describes(format, name))
                .findFirst()
                .orElseThrow(() -> format.unsupported(
                        "Use audio/pcm at 24000 or 16000, audio/pcmu or audio/pcma, in one channel."))
                .format();
    }

    static ObjectNode write(WireFormat format) {
        Name name = NAMES.stream()
                .filter(each -> each.format() == format)
                .findFirst()
                .orElseThrow();
        ObjectNode json = Json.object().put("type", name.type());
        return name.type().equals("audio/pcm") ? json.put("rate", name.rateHz()) : json;
    }

    private static boolean describes(Field format, Name name) {
        return format.get("type").textOr("audio/pcm").equals(name.type())
                && format.get("rate").optional(Field::roundedCount).orElse(name.rateHz()) == name.rateHz()
                && format.get("channels").optional(Field::roundedCount).orElse(1) == 1;
    }
}
