package dev.segue.gateway.edge.http;

import com.google.protobuf.Message;
import dev.segue.proto.PlainJson;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Makes the JSON that routes send. */
public final class Json {
    private Json() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** UTF-8, on one line. */
    public static byte[] bytes(JsonNode json) {
        return JsonMapper.shared().writeValueAsBytes(json);
    }

    public static ObjectNode of(Message message) {
        return JsonMapper.shared().valueToTree(PlainJson.ALL_FIELDS.of(message));
    }
}
