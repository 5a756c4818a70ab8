package dev.segue.gateway.session;

import com.google.protobuf.ByteString;
import dev.segue.gateway.pacing.Playhead;
import dev.segue.v1.Audio;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.End;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.Item;
import dev.segue.v1.ItemStatus;
import dev.segue.v1.Message;
import dev.segue.v1.ReplyEnded;
import dev.segue.v1.ReplyPiece;
import dev.segue.v1.ReplyStarted;
import dev.segue.v1.Role;
import dev.segue.v1.ToolCall;
import dev.segue.v1.ToolCallDelta;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One reply as the client is told of it: a request's events become items of the history, and pieces of those. */
final class Answer {
    private final String id;
    private final boolean spoken;
    private final Timeline timeline;
    private final History history;
    private final Events events;
    private final List<Entry> items = new ArrayList<>();
    private final Map<Integer, Entry> calls = new HashMap<>();
    private final Voiced voiced = new Voiced();
    private final UnaryOperator<ByteString> output;
    private final BiConsumer<ByteString, Boolean> onSound;
    private final Consumer<ReplyEnded> onEnd;
    private @Nullable String previousItemId;
    private @Nullable Entry message;

    /**
     * Announces the reply. Its items will follow {@code previousItemId}.
     *
     * @param onSound told of each piece of the talker's audio, and of whether the listener had run out before it
     */
    Answer(
            String id,
            Wish wish,
            @Nullable String previousItemId,
            History history,
            Events events,
            BiConsumer<ByteString, Boolean> onSound,
            Consumer<ReplyEnded> onEnd) {
        this.output = wish.settings().output().fromTalker();
        this.onSound = onSound;
        this.onEnd = onEnd;
        this.id = id;
        this.spoken = wish.settings().speaks();
        this.timeline = wish.timeline();
        this.previousItemId = previousItemId;
        this.history = history;
        this.events = events;
        events.add(event().setReplyStarted(ReplyStarted.newBuilder()
                .setSpoken(spoken)
                .putAllMetadata(wish.metadata())
                .setOutOfBand(wish.kind() == Wish.Kind.OUT_OF_BAND)));
    }

    String id() {
        return id;
    }

    boolean writes(String itemId) {
        return items.stream().anyMatch(entry -> entry.id().equals(itemId));
    }

    /** Whether the client has had anything to play or to show. */
    boolean hasBegun() {
        return !calls.isEmpty() || (spoken ? voiced.hasBegun() : message != null);
    }

    /** For text that no stage has written. */
    void write(String text) {
        events.add(event().setPiece(text(text)));
    }

    void pass(GenerateResponse from, Playhead playhead, long nowNanos) {
        ReplyPiece.Builder piece = ReplyPiece.newBuilder();
        switch (from.getEventCase()) {
            case TEXT -> piece = text(from.getText());
            case AUDIO -> {
                Audio audio = from.getAudio();
                onSound.accept(audio.getPcm(), voiced.unplayed().isZero());
                voiced.sent(audio, playhead);
                timeline.audioSent(nowNanos);
                piece.setItemId(message().id()).setAudio(audio.toBuilder().setPcm(output.apply(audio.getPcm())));
            }
            case TOOL_CALL -> {
                ToolCallDelta delta = from.getToolCall();
                Entry entry = calls.computeIfAbsent(delta.getIndex(), _ -> beginCall(delta));
                entry.change(item -> {
                    ToolCall.Builder call = item.getMessageBuilder().getToolCallsBuilder(0);
                    call.setArguments(call.getArguments() + delta.getArguments());
                });
                piece.setItemId(entry.id()).setArguments(delta.getArguments());
            }
            case HEARD, END, EVENT_NOT_SET -> {
                return;
            }
        }
        events.add(event().setStageId(from.getStageId()).setPiece(piece));
    }

    void end(End end, long startedNanos, boolean interrupted) {
        FinishReason reason = end.getFinishReason();
        boolean stoppedShort = reason == FinishReason.FINISH_REASON_ABORT || reason == FinishReason.FINISH_REASON_ERROR;
        ItemStatus status = stoppedShort
                        || reason == FinishReason.FINISH_REASON_LENGTH
                        || reason == FinishReason.FINISH_REASON_CONTENT_FILTER
                ? ItemStatus.ITEM_STATUS_INCOMPLETE
                : ItemStatus.ITEM_STATUS_COMPLETED;
        ReplyEnded.Builder ended = ReplyEnded.newBuilder()
                .setFinishReason(reason)
                .setInterrupted(interrupted)
                .setUsage(end.getUsage());
        if (end.hasFailure()) {
            ended.setFailure(end.getFailure());
        }
        for (Entry entry : items) {
            entry.change(item -> item.setStatus(status));
            ended.addItems(history.placed(entry));
        }
        timeline.add(end, startedNanos);
        timeline.writeTo(ended);
        events.add(event().setReplyEnded(ended));
        onEnd.accept(ended.clearItems().build());
        if (!stoppedShort) {
            voiced.complete();
        } else if (spoken && message != null) {
            // The thinker runs ahead of the talker, and what was never voiced was never heard.
            message.setText(0, voiced.heardBy(voiced.sentMs()));
        }
    }

    private ReplyPiece.Builder text(String text) {
        Entry entry = message();
        entry.setText(0, entry.message().getParts(0).getText() + text);
        voiced.wrote(text);
        return ReplyPiece.newBuilder().setItemId(entry.id()).setText(text);
    }

    private Entry message() {
        if (message == null) {
            Item.Builder item = Item.newBuilder().setMessage(HistoryWriter.text(Role.ROLE_ASSISTANT, ""));
            message = begin(spoken ? item.addSpokenParts(0) : item);
            if (spoken) {
                message.voice(voiced);
            }
        }
        return message;
    }

    private Entry beginCall(ToolCallDelta first) {
        return begin(Item.newBuilder()
                .setMessage(Message.newBuilder()
                        .setRole(Role.ROLE_ASSISTANT)
                        .addToolCalls(ToolCall.newBuilder().setId(first.getId()).setName(first.getName()))));
    }

    private Entry begin(Item.Builder item) {
        item.setId(Ids.item()).setStatus(ItemStatus.ITEM_STATUS_IN_PROGRESS);
        Entry entry = history.add(item.build(), previousItemId);
        previousItemId = entry.id();
        items.add(entry);
        events.add(event().setItemAdded(history.placed(entry)));
        return entry;
    }

    private ConverseResponse.Builder event() {
        return Events.event().setRequestId(id);
    }
}
