package dev.segue.gateway.edge.openai;

import com.google.protobuf.ByteString;
import dev.segue.gateway.edge.http.Field;
import dev.segue.gateway.edge.http.Json;
import dev.segue.gateway.turn.Speech;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.Image;
import dev.segue.v1.ImageDetail;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Pcm;
import dev.segue.v1.Recording;
import dev.segue.v1.Role;
import dev.segue.v1.ToolCall;
import dev.segue.v1.Video;
import java.util.function.BiFunction;

/**
 * Turns {@code messages} into a conversation.
 *
 * @param fetch gets an image, given the field that links to it and the URL
 */
record Messages(SpokenReplies.Shelf spoken, BiFunction<String, String, ByteString> fetch) {
    private static final ByteString WAV_TAG = ByteString.copyFromUtf8("RIFF");

    Conversation read(Field messages) {
        if (messages.items().isEmpty()) {
            throw messages.mustBe("an array of at least one message");
        }
        Conversation.Builder conversation = Conversation.newBuilder();
        messages.items().forEach(message -> conversation.addMessages(message(message)));
        return conversation.build();
    }

    private Message message(Field json) {
        Message.Builder message = Message.newBuilder().setRole(role(json.get("role")));
        Field content = json.get("content");
        if (content.json().isArray()) {
            content.items().forEach(part -> message.addParts(part(part)));
        } else if (content.json().isString()) {
            message.addParts(text(content.text()));
        } else if (content.isPresent() || message.getRole() != Role.ROLE_ASSISTANT) {
            throw content.mustBe("a string or an array of parts");
        }
        if (message.getRole() == Role.ROLE_TOOL) {
            message.setToolCallId(json.get("tool_call_id").textOr(""));
        } else if (message.getRole() == Role.ROLE_ASSISTANT) {
            SharedOptions.refuseIfAsked(json.get("function_call"), "Use tool_calls.");
            json.get("tool_calls").items().forEach(call -> message.addToolCalls(toolCall(call)));
            boolean wordless = message.getPartsList().stream().allMatch(text("")::equals);
            if (wordless) {
                json.get("audio")
                        .optional(this::said)
                        .ifPresent(words -> message.clearParts().addParts(text(words)));
            }
        }
        return message.build();
    }

    static Role role(Field role) {
        return switch (role.text()) {
            case "system", "developer" -> Role.ROLE_SYSTEM;
            case "user" -> Role.ROLE_USER;
            case "assistant" -> Role.ROLE_ASSISTANT;
            case "tool" -> Role.ROLE_TOOL;
            default -> throw role.mustBe("system, developer, user, assistant or tool");
        };
    }

    /** A client that sends a spoken reply back whole has its transcript, and needs nothing of the store. */
    private String said(Field audio) {
        Field id = audio.get("id");
        return audio.get("transcript")
                .optional(Field::text)
                .or(() -> spoken.transcript(id.text()))
                .orElseThrow(() -> SegueException.invalid(
                        id.path(),
                        id.path() + " is unknown to this gateway or has expired. Send the transcript as content."));
    }

    private static ToolCall toolCall(Field call) {
        Field function = Formats.function(call);
        Field arguments = function.get("arguments");
        return ToolCall.newBuilder()
                .setId(call.get("id").textOr(""))
                .setName(function.get("name").text())
                .setArguments(arguments.json().isObject() ? arguments.objectText() : arguments.textOr("{}"))
                .build();
    }

    private Part part(Field part) {
        Field type = part.get("type");
        return switch (type.text()) {
            case "text", "refusal" -> text(part.get(type.text()).text());
            case "image_url" ->
                Part.newBuilder().setImage(image(part.get("image_url"))).build();
            case "input_audio" ->
                Part.newBuilder()
                        .setRecording(recording(part.get("input_audio")))
                        .build();
            case "video_url" ->
                Part.newBuilder()
                        .setVideo(Video.newBuilder()
                                .setData(file(part.get("video_url").get("url"), fetch)))
                        .build();
            case "file", "audio_url" ->
                throw SegueException.unsupported(
                        type.path(),
                        "Segue does not support %s parts. Use text, image_url, video_url or input_audio."
                                .formatted(type.text()));
            default -> throw type.mustBe("text, image_url, video_url or input_audio");
        };
    }

    private static Part text(String text) {
        return Part.newBuilder().setText(text).build();
    }

    private Image image(Field image) {
        boolean isObject = image.json().isObject();
        return image(
                isObject ? image.get("url") : image, isObject ? image : new Field(image.path(), Json.object()), fetch);
    }

    static Image image(Field url, Field options, BiFunction<String, String, ByteString> fetch) {
        return Image.newBuilder()
                .setDetail(detail(options.get("detail")))
                .setData(file(url, fetch))
                .build();
    }

    private static ByteString file(Field url, BiFunction<String, String, ByteString> fetch) {
        return switch (Attachment.in(url)) {
            case Attachment.File(ByteString data) -> data;
            case Attachment.Link(String link) -> fetch.apply(url.path(), link);
        };
    }

    private static ImageDetail detail(Field detail) {
        return switch (detail.textOr("auto")) {
            case "auto" -> ImageDetail.IMAGE_DETAIL_UNSPECIFIED;
            case "low" -> ImageDetail.IMAGE_DETAIL_LOW;
            case "high", "original" -> ImageDetail.IMAGE_DETAIL_HIGH;
            default -> throw detail.mustBe("auto, low or high");
        };
    }

    /** A file's format comes from its bytes. Only samples without a header have to be named. */
    private static Recording recording(Field audio) {
        Field data = audio.get("data");
        if (!(Attachment.in(data) instanceof Attachment.File(ByteString bytes))) {
            throw data.mustBe("the recording in base64, not a URL");
        }
        if (audio.get("format").textOr("").equals("pcm16") && !bytes.startsWith(WAV_TAG)) {
            return Recording.newBuilder()
                    .setPcm(Pcm.newBuilder().setData(bytes).setSampleRateHz(Speech.RATE_HZ))
                    .build();
        }
        return Recording.newBuilder().setFile(bytes).build();
    }
}
