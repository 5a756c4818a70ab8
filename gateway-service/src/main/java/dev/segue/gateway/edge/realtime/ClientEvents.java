package dev.segue.gateway.edge.realtime;

import dev.segue.gateway.edge.http.Field;
import dev.segue.proto.SegueException;
import dev.segue.v1.CancelReply;
import dev.segue.v1.ClearAudio;
import dev.segue.v1.CommitAudio;
import dev.segue.v1.ConverseRequest;
import dev.segue.v1.Part;
import dev.segue.v1.PlacedItem;
import dev.segue.v1.ReplyInput;
import dev.segue.v1.StartReply;
import dev.segue.v1.TruncateItem;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.json.JsonMapper;

/** Reads a client's events as a session's commands. Fields that it does not know are ignored. */
final class ClientEvents {
    /** Far more than any list of tools has. A tree takes about fifty times the bytes of the shortest tokens. */
    private static final long MAX_TOKENS = 200_000;

    /** The protocol has no way to ask for plain speech, so clients ask the model. A small one would answer the text. */
    private static final Pattern VERBATIM = Pattern.compile(
            "(?i)\\s*(?:read|say|repeat|speak) (?:the|this) (?:user(?:'s)? )?(?:text|message|input)(?: aloud)?,? (?:verbatim|word for word)");

    private final JsonMapper mapper;

    ClientEvents(int maxMessageBytes) {
        StreamReadConstraints bounds = StreamReadConstraints.builder()
                .maxStringLength(maxMessageBytes)
                .maxTokenCount(MAX_TOKENS)
                .maxNestingDepth(128)
                .build();
        mapper = JsonMapper.builder(
                        JsonFactory.builder().streamReadConstraints(bounds).build())
                .build();
    }

    Field parse(byte[] message) {
        try {
            return new Field("", mapper.readTree(message));
        } catch (JacksonException e) {
            throw SegueException.invalid("", "The event is not valid JSON: " + e.getOriginalMessage());
        }
    }

    static ConverseRequest.Builder command(Field event) {
        ConverseRequest.Builder command = ConverseRequest.newBuilder();
        Field type = event.get("type");
        return switch (type.required().text()) {
            case "session.update" ->
                command.setConfigure(SettingsReader.session(event.get("session").required()));
            case "input_audio_buffer.append" ->
                command.setAudio(
                        event.get("audio").base64(event.get("audio").required().text()));
            case "input_audio_buffer.commit" -> command.setCommit(CommitAudio.getDefaultInstance());
            case "input_audio_buffer.clear" -> command.setClear(ClearAudio.getDefaultInstance());
            case "conversation.item.create" -> command.setAddItem(placed(event));
            case "conversation.item.truncate" ->
                command.setTruncate(TruncateItem.newBuilder()
                        .setItemId(itemId(event))
                        .setAudioEndMs(event.get("audio_end_ms").required().roundedCount()));
            case "conversation.item.retrieve" -> command.setRetrieve(itemId(event));
            case "conversation.item.delete" -> command.setDelete(itemId(event));
            case "response.create" -> command.setRespond(reply(event.get("response")));
            case "response.cancel" ->
                command.setCancel(CancelReply.newBuilder()
                        .setRequestId(event.get("response_id").textOr("")));
            default ->
                throw type.wrong(
                        "names no event that Segue knows: " + type.required().text());
        };
    }

    private static String itemId(Field event) {
        return event.get("item_id").required().text();
    }

    private static PlacedItem.Builder placed(Field event) {
        PlacedItem.Builder placed =
                PlacedItem.newBuilder().setItem(ItemJson.read(event.get("item").required()));
        event.get("previous_item_id")
                .optional(Field::text)
                .ifPresent(id -> placed.setPreviousItemId(id.equals("root") ? "" : id));
        return placed;
    }

    /** Metadata travels as JSON text, so that it comes back exactly as it was sent. */
    private static StartReply.Builder reply(Field response) {
        Field conversation = response.get("conversation");
        if (conversation.isPresent() && !conversation.is("auto") && !conversation.is("none")) {
            throw conversation.mustBe("auto or none");
        }
        StartReply.Builder reply = StartReply.newBuilder();
        response.get("input")
                .optional(Field::items)
                .ifPresent(items -> reply.getInputBuilder()
                        .addAllItems(
                                items.stream().map(ItemJson::readOrReference).toList()));
        dictation(response, reply.getInput())
                .ifPresent(text -> reply.clearInput().setSay(text));
        return reply.setOutOfBand(conversation.is("none"))
                .setSettings(SettingsReader.response(response))
                .putAllMetadata(response.get("metadata").memberTexts());
    }

    /** The text of an input that is only to be read aloud. */
    private static Optional<String> dictation(Field response, ReplyInput input) {
        List<Part> parts =
                input.getItemsCount() == 1 ? input.getItems(0).getMessage().getPartsList() : List.of();
        return parts.size() == 1
                        && parts.getFirst().hasText()
                        && VERBATIM.matcher(response.get("instructions").textOr(""))
                                .lookingAt()
                ? Optional.of(parts.getFirst().getText())
                : Optional.empty();
    }
}
