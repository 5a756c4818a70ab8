package dev.segue.gateway.edge.openai;

import com.google.protobuf.ByteString;
import dev.segue.gateway.edge.http.Field;
import tools.jackson.databind.node.POJONode;

/** What a string in a media field turned out to be. */
sealed interface Attachment {
    /** From a data URL or from bare base64. */
    record File(ByteString data) implements Attachment {}

    /** Any other URL. Nothing about it has been checked. */
    record Link(String url) implements Attachment {}

    /** A string that {@link JsonBody} has read as a file or a link to one. */
    static Attachment in(Field field) {
        if (field.json() instanceof POJONode node && node.getPojo() instanceof Attachment attachment) {
            return attachment;
        }
        throw field.mustBe("a string");
    }
}
