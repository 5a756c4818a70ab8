package dev.segue.gateway.edge.realtime;

import dev.segue.gateway.edge.http.HttpErrors;
import dev.segue.gateway.edge.http.Json;
import dev.segue.v1.Failure;
import dev.segue.v1.PlacedItem;
import java.security.SecureRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Sends one connection's events, each with its type and an id of its own. */
final class Outlet {
    private final String name = Long.toHexString(new SecureRandom().nextLong());
    private final Consumer<ObjectNode> write;
    private final boolean extended;
    private long sent;

    /** Some clients take an event that they do not know for an error, so Segue's own go only to those that are {@code extended}. */
    Outlet(Consumer<ObjectNode> write, boolean extended) {
        this.extended = extended;
        this.write = write;
    }

    String conversationId() {
        return "conv_" + name;
    }

    void sendExtension(String name, ObjectNode fields) {
        if (extended) {
            send("segue." + name, fields);
        }
    }

    void send(String type, ObjectNode fields) {
        write.accept(Json.object()
                .put("type", type)
                .put("event_id", "event_" + name + "_" + sent++)
                .setAll(fields));
    }

    /** {@code conversation.item.added} or {@code .done}. */
    void sendItem(String step, PlacedItem placed) {
        send(
                "conversation.item." + step,
                Json.object()
                        .put("previous_item_id", previousId(placed))
                        .set("item", ItemJson.write(placed.getItem())));
    }

    static @Nullable String previousId(PlacedItem placed) {
        return placed.getPreviousItemId().isEmpty() ? null : placed.getPreviousItemId();
    }

    /** {@code {type, code, message, param}}, as over HTTP. */
    static ObjectNode error(Failure failure) {
        return HttpErrors.body(failure).withObjectProperty("error");
    }
}
