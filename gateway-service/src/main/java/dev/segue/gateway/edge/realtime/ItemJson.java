package dev.segue.gateway.edge.realtime;

import com.google.protobuf.ByteString;
import dev.segue.gateway.edge.http.Field;
import dev.segue.gateway.edge.http.Json;
import dev.segue.v1.Image;
import dev.segue.v1.ImageDetail;
import dev.segue.v1.Item;
import dev.segue.v1.ItemStatus;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Pcm;
import dev.segue.v1.Recording;
import dev.segue.v1.Role;
import dev.segue.v1.ToolCall;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLConnection;
import java.util.Base64;
import java.util.Locale;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The protocol's three kinds of item, to and from a history's messages. */
final class ItemJson {
    private static final String BASE64_FOLLOWS = ";base64,";

    private ItemJson() {}

    static Item read(Field item) {
        Field type = item.get("type");
        Message.Builder message = Message.newBuilder();
        switch (type.textOr("message")) {
            case "message" -> {
                message.setRole(role(item.get("role")));
                item.get("content").required().items().forEach(part -> message.addParts(part(part)));
            }
            case "function_call" ->
                message.setRole(Role.ROLE_ASSISTANT)
                        .addToolCallsBuilder()
                        .setId(item.get("call_id").textOr(""))
                        .setName(item.get("name").required().text())
                        .setArguments(item.get("arguments").required().text());
            case "function_call_output" ->
                message.setRole(Role.ROLE_TOOL)
                        .setToolCallId(item.get("call_id").required().text())
                        .addPartsBuilder()
                        .setText(item.get("output").textOr(""));
            default -> throw type.unsupported("Use message, function_call or function_call_output.");
        }
        return Item.newBuilder()
                .setId(item.get("id").textOr(""))
                .setMessage(message)
                .setKeep(item.get("segue_keep").flag())
                .build();
    }

    /** As {@link #read}, for a response's input, which may also name an item of the conversation. */
    static Item readOrReference(Field item) {
        return item.get("type").is("item_reference")
                ? Item.newBuilder().setId(item.get("id").required().text()).build()
                : read(item);
    }

    static ObjectNode write(Item item) {
        Message message = item.getMessage();
        ObjectNode json = Json.object()
                .put("id", item.getId())
                .put("object", "realtime.item")
                .put("status", lowerCase(item.getStatus(), "ITEM_STATUS_"));
        if (message.getToolCallsCount() > 0) {
            ToolCall call = message.getToolCalls(0);
            return json.put("type", "function_call")
                    .put("call_id", call.getId())
                    .put("name", call.getName())
                    .put("arguments", call.getArguments());
        }
        if (message.getRole() == Role.ROLE_TOOL) {
            return json.put("type", "function_call_output")
                    .put("call_id", message.getToolCallId())
                    .put("output", message.getParts(0).getText());
        }
        ArrayNode content = json.put("type", "message")
                .put("role", lowerCase(message.getRole(), "ROLE_"))
                .putArray("content");
        if (item.getStatus() != ItemStatus.ITEM_STATUS_IN_PROGRESS) {
            for (int index = 0; index < message.getPartsCount(); index++) {
                content.add(part(
                        message.getParts(index),
                        message.getRole(),
                        item.getSpokenPartsList().contains(index)));
            }
        }
        return json;
    }

    private static Role role(Field role) {
        return switch (role.required().text()) {
            case "user" -> Role.ROLE_USER;
            case "assistant" -> Role.ROLE_ASSISTANT;
            case "system", "developer" -> Role.ROLE_SYSTEM;
            default -> throw role.mustBe("user, assistant or system");
        };
    }

    private static Part.Builder part(Field from) {
        Part.Builder part = Part.newBuilder();
        Field type = from.get("type");
        Field audio = from.get("audio");
        return switch (type.required().text()) {
            case "input_text", "output_text", "text" ->
                part.setText(from.get("text").required().text());
            case "input_image" -> part.setImage(image(from));
            case "input_audio" ->
                audio.textOr("").isEmpty()
                        ? part.setText(from.get("transcript").textOr(""))
                        : part.setRecording(Recording.newBuilder()
                                .setPcm(Pcm.newBuilder()
                                        .setData(audio.base64(audio.required().text()))));
            case "output_audio", "audio" -> part.setText(from.get("transcript").textOr(""));
            default -> throw type.unsupported("Use input_text, input_audio, input_image, output_text or output_audio.");
        };
    }

    private static Image.Builder image(Field from) {
        Field url = from.get("image_url");
        String text = url.required().text();
        int header = text.indexOf(BASE64_FOLLOWS);
        if (!text.regionMatches(true, 0, "data:", 0, "data:".length()) || header < 0) {
            throw url.mustBe("a data URL, as in data:image/jpeg;base64,...");
        }
        Field detail = from.get("detail");
        return Image.newBuilder()
                .setData(url.base64(text.substring(header + BASE64_FOLLOWS.length())))
                .setDetail(
                        switch (detail.textOr("auto")) {
                            case "auto" -> ImageDetail.IMAGE_DETAIL_UNSPECIFIED;
                            case "low" -> ImageDetail.IMAGE_DETAIL_LOW;
                            case "high" -> ImageDetail.IMAGE_DETAIL_HIGH;
                            default -> throw detail.mustBe("auto, low or high");
                        });
    }

    private static ObjectNode part(Part part, Role role, boolean spoken) {
        boolean output = role == Role.ROLE_ASSISTANT;
        ObjectNode json = Json.object();
        if (part.hasImage()) {
            ByteString data = part.getImage().getData();
            json.put("type", "input_image");
            return data.isEmpty() ? json : json.put("image_url", dataUrl(data));
        }
        if (spoken) {
            return json.put("type", output ? "output_audio" : "input_audio")
                    .put("transcript", output || !part.getText().isEmpty() ? part.getText() : null);
        }
        return json.put("type", output ? "output_text" : "input_text").put("text", part.getText());
    }

    private static String dataUrl(ByteString data) {
        byte[] bytes = data.toByteArray();
        String type;
        try {
            type = URLConnection.guessContentTypeFromStream(new ByteArrayInputStream(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return "data:" + (type == null ? "application/octet-stream" : type) + BASE64_FOLLOWS
                + Base64.getEncoder().encodeToString(bytes);
    }

    static String lowerCase(Enum<?> value, String prefix) {
        return value.name().substring(prefix.length()).toLowerCase(Locale.ROOT);
    }
}
