package dev.segue.gateway.session;

import dev.segue.v1.Conversation;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Role;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a history as the conversation that the thinker reads, so that each turn's begins with the one before. */
final class HistoryWriter {
    private static final Message EMPTY_QUESTION = Message.newBuilder()
            .setRole(Role.ROLE_USER)
            .addParts(Part.newBuilder().setText(""))
            .build();

    private HistoryWriter() {}

    /**
     * Neighbouring items of the user, or of the assistant, become one message: a photo and the question about it are
     * two items. A camera's {@code frame} opens the turn that is to be answered, wherever it arrived.
     */
    static Conversation of(String instructions, List<Message> items, @Nullable Part frame) {
        List<Message> messages = new ArrayList<>();
        if (!instructions.isEmpty()) {
            messages.add(text(Role.ROLE_SYSTEM, instructions));
        }
        items.forEach(item -> append(messages, withoutEmptyText(item)));
        if (frame != null) {
            show(frame, messages);
        }
        return Conversation.newBuilder()
                .addAllMessages(messages.isEmpty() ? List.of(EMPTY_QUESTION) : messages)
                .build();
    }

    /** The conversation with the user's next message begun, so that its opening is prefilled too. */
    static Conversation awaitingUser(Conversation conversation) {
        return conversation.getMessagesList().getLast().getRole() == Role.ROLE_USER
                ? conversation
                : conversation.toBuilder().addMessages(EMPTY_QUESTION).build();
    }

    static boolean isEmpty(Conversation conversation) {
        return conversation.getMessagesList().equals(List.of(EMPTY_QUESTION));
    }

    static Message text(Role role, String text) {
        return Message.newBuilder()
                .setRole(role)
                .addParts(Part.newBuilder().setText(text))
                .build();
    }

    private static void append(List<Message> messages, Message next) {
        Role role = next.getRole();
        if (role != Role.ROLE_TOOL && next.getPartsCount() + next.getToolCallsCount() == 0) {
            return;
        }
        if (role == Role.ROLE_ASSISTANT
                && messages.stream().allMatch(message -> message.getRole() == Role.ROLE_SYSTEM)) {
            // Strict templates refuse an assistant who speaks first.
            messages.add(EMPTY_QUESTION);
        }
        boolean joins = !messages.isEmpty()
                && messages.getLast().getRole() == role
                && (role == Role.ROLE_USER || role == Role.ROLE_ASSISTANT);
        messages.add(joins ? messages.removeLast().toBuilder().mergeFrom(next).build() : next);
    }

    private static Message withoutEmptyText(Message message) {
        return message.toBuilder()
                .clearParts()
                .addAllParts(message.getPartsList().stream()
                        .filter(part -> !part.hasText() || !part.getText().isEmpty())
                        .toList())
                .build();
    }

    private static void show(Part frame, List<Message> messages) {
        for (int index = messages.size() - 1; index >= 0; index--) {
            Message message = messages.get(index);
            if (message.getRole() == Role.ROLE_USER) {
                messages.set(index, message.toBuilder().addParts(0, frame).build());
                return;
            }
            if (message.getRole() == Role.ROLE_ASSISTANT && message.getToolCallsCount() == 0) {
                break;
            }
        }
        messages.add(
                Message.newBuilder().setRole(Role.ROLE_USER).addParts(frame).build());
    }
}
