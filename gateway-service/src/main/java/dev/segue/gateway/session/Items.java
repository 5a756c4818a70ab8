package dev.segue.gateway.session;

import dev.segue.gateway.sound.Wire;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Item;
import dev.segue.v1.ItemStatus;
import dev.segue.v1.ItemTruncated;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.PlacedItem;
import dev.segue.v1.RefusalReason;
import dev.segue.v1.ReplyInput;
import dev.segue.v1.Role;
import dev.segue.v1.TruncateItem;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The client's commands on the history. */
final class Items {
    private static final int MAX_ID_CHARS = 128;

    private final History history;
    private final Replies replies;
    private final SessionRequests requests;
    private final Events events;

    Items(History history, Replies replies, SessionRequests requests, Events events) {
        this.history = history;
        this.replies = replies;
        this.requests = requests;
        this.events = events;
    }

    /** The item as the history is to hold it. Refuses one that no request could be run with. */
    Item checked(PlacedItem placed, Wire wire) {
        Item sent = placed.getItem();
        if (!placed.getPreviousItemId().isEmpty() && !history.everHeld(placed.getPreviousItemId())) {
            throw SegueException.invalid(
                    "previous_item_id",
                    "The history has had no item with the id %.128s.".formatted(placed.getPreviousItemId()));
        }
        if (sent.getId().length() > MAX_ID_CHARS) {
            throw SegueException.invalid("item.id", "An item's id has at most " + MAX_ID_CHARS + " characters.");
        }
        if (history.find(sent.getId()).isPresent()) {
            throw new Refused(
                    RefusalReason.REFUSAL_REASON_DUPLICATE_ITEM,
                    "item.id",
                    "The history has an item with the id " + sent.getId() + " already.");
        }
        if (history.entries().size() >= SessionLimits.MAX_ITEMS
                || history.bytes() + sent.getSerializedSize() > SessionLimits.MAX_HISTORY_BYTES) {
            throw SegueException.invalid(
                    "item",
                    "A history holds at most %d items and %d bytes. Delete some."
                            .formatted(SessionLimits.MAX_ITEMS, SessionLimits.MAX_HISTORY_BYTES));
        }
        if (sent.getMessage().getPartsList().stream().anyMatch(Part::hasVideo)) {
            throw SegueException.unsupported("item", "A session takes no video file. Send its frames as images.");
        }
        Message message = completed(sent.getMessage(), wire);
        requests.check(GenerateRequest.newBuilder()
                .setConversation(Conversation.newBuilder().addMessages(message))
                .build());
        Item.Builder item = Item.newBuilder()
                .setId(sent.getId().isEmpty() ? Ids.item() : sent.getId())
                .setMessage(message)
                .setKeep(sent.getKeep())
                .setStatus(ItemStatus.ITEM_STATUS_COMPLETED);
        IntStream.range(0, message.getPartsCount())
                .filter(part -> message.getParts(part).hasRecording())
                .forEach(item::addSpokenParts);
        return item.build();
    }

    /** A reply's own conversation. It is checked as any request is, when that reply starts. */
    List<Entry> input(ReplyInput input, Wire wire) {
        if (input.getItemsCount() > SessionLimits.MAX_ITEMS) {
            throw SegueException.invalid("input", "A reply's input has at most " + SessionLimits.MAX_ITEMS + " items.");
        }
        return input.getItemsList().stream()
                .map(item -> item.hasMessage()
                        ? new Entry(
                                item.toBuilder()
                                        .setMessage(completed(item.getMessage(), wire))
                                        .build(),
                                0)
                        : history.find(item.getId())
                                .orElseThrow(() -> SegueException.invalid(
                                        "input",
                                        "The history has no item with the id %.128s.".formatted(item.getId()))))
                .toList();
    }

    void retrieve(String id) {
        events.add(Events.event()
                .setRetrieved(history.find(id)
                        .orElseThrow(() -> unknown("retrieve", id))
                        .item()));
    }

    void delete(String id) {
        change("delete", id, history::remove, Events.event().setDeleted(id));
    }

    void truncate(TruncateItem cut) {
        String id = cut.getItemId();
        if (history.find(id)
                .filter(entry -> entry.role() != Role.ROLE_ASSISTANT)
                .isPresent()) {
            throw SegueException.invalid("item_id", "Only the assistant's items can be truncated.");
        }
        change(
                "truncate",
                id,
                entry -> history.cut(entry, Integer.toUnsignedLong(cut.getAudioEndMs())),
                Events.event()
                        .setTruncated(ItemTruncated.newBuilder().setItemId(id).setAudioEndMs(cut.getAudioEndMs())));
    }

    /** An item that has left the history by itself is no fault of the client's, so only one it never held is refused. */
    private void change(String command, String id, Consumer<Entry> change, ConverseResponse.Builder ifGone) {
        if (!history.everHeld(id)) {
            throw unknown(command, id);
        }
        replies.whenLeftAlone(id, () -> history.find(id).ifPresentOrElse(change, () -> events.add(ifGone)));
    }

    private static Message completed(Message sent, Wire wire) {
        Message.Builder message = sent.toBuilder();
        if (message.getRole() == Role.ROLE_UNSPECIFIED) {
            message.setRole(Role.ROLE_USER);
        }
        for (Part.Builder part : message.getPartsBuilderList()) {
            if (part.getRecording().hasPcm() && part.getRecording().getPcm().getSampleRateHz() == 0) {
                part.getRecordingBuilder()
                        .setPcm(wire.pcm(part.getRecording().getPcm().getData()));
            }
        }
        return message.build();
    }

    private static Refused unknown(String command, String id) {
        return new Refused(
                RefusalReason.REFUSAL_REASON_UNKNOWN_ITEM, command, "The history has no item with the id " + id + ".");
    }
}
