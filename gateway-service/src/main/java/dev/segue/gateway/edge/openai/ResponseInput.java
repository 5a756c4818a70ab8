package dev.segue.gateway.edge.openai;

import com.google.protobuf.ByteString;
import dev.segue.gateway.edge.http.Field;
import dev.segue.v1.Conversation;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Role;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Turns a response's {@code input} into messages.
 *
 * @param fetch gets an image, given the field that links to it and the URL
 */
record ResponseInput(BiFunction<String, String, ByteString> fetch) {
    void addTo(Conversation.Builder conversation, Field input) {
        if (input.json().isString()) {
            conversation.addMessagesBuilder().setRole(Role.ROLE_USER).addAllParts(parts(input));
        } else if (input.items().isEmpty() && conversation.getMessagesCount() == 0) {
            throw input.mustBe("a string, or an array of at least one item");
        } else {
            input.items().forEach(item -> add(conversation, item));
        }
    }

    private void add(Conversation.Builder conversation, Field item) {
        Field type = item.get("type");
        switch (type.textOr("message")) {
            case "message" ->
                conversation
                        .addMessagesBuilder()
                        .setRole(Messages.role(item.get("role")))
                        .addAllParts(parts(item.get("content")));
            case "function_call" ->
                assistant(conversation)
                        .addToolCallsBuilder()
                        .setId(item.get("call_id").text())
                        .setName(item.get("name").text())
                        .setArguments(item.get("arguments").textOr("{}"));
            case "function_call_output" ->
                conversation
                        .addMessagesBuilder()
                        .setRole(Role.ROLE_TOOL)
                        .setToolCallId(item.get("call_id").text())
                        .addAllParts(parts(item.get("output")));
            // Another server's, which means nothing to this model.
            case "reasoning" -> {}
            default -> throw type.unsupported("Use message, function_call or function_call_output.");
        }
    }

    /** A reply's text and each of its calls are items of their own, but one message. */
    private static Message.Builder assistant(Conversation.Builder conversation) {
        List<Message.Builder> messages = conversation.getMessagesBuilderList();
        return !messages.isEmpty() && messages.getLast().getRole() == Role.ROLE_ASSISTANT
                ? messages.getLast()
                : conversation.addMessagesBuilder().setRole(Role.ROLE_ASSISTANT);
    }

    private List<Part> parts(Field content) {
        return content.json().isString()
                ? List.of(Part.newBuilder().setText(content.text()).build())
                : content.required().items().stream().map(this::part).toList();
    }

    private Part part(Field part) {
        Field type = part.get("type");
        return (switch (type.text()) {
                    case "input_text", "output_text" ->
                        Part.newBuilder().setText(part.get("text").text());
                    case "refusal" ->
                        Part.newBuilder().setText(part.get("refusal").text());
                    case "input_image" ->
                        Part.newBuilder().setImage(Messages.image(part.get("image_url"), part, fetch));
                    default -> throw type.unsupported("Use input_text, input_image or output_text.");
                })
                .build();
    }
}
