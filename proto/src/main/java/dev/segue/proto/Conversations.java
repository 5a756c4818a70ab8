package dev.segue.proto;

import dev.segue.v1.Conversation;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Role;

/** What the gateway and every thinker do alike to a conversation. */
public final class Conversations {
    private Conversations() {}

    /** Opens it with these instructions, unless they are empty or it has a system message of its own. */
    public static Conversation instructed(Conversation conversation, String instructions) {
        if (instructions.isEmpty()
                || conversation.getMessagesList().stream().anyMatch(message -> message.getRole() == Role.ROLE_SYSTEM)) {
            return conversation;
        }
        return conversation.toBuilder()
                .addMessages(
                        0,
                        Message.newBuilder()
                                .setRole(Role.ROLE_SYSTEM)
                                .addParts(Part.newBuilder().setText(instructions)))
                .build();
    }
}
