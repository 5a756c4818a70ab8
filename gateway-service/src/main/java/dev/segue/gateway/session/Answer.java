package dev.segue.gateway.session;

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
    private @Nullable String previousItemId;
    private @Nullable Entry message;

    /** Announces the reply. Its items will follow {@code previousItemId}. */
    Answer(String id, Wish wish, @Nullable String previousItemId, History history, Events events) {
        this.id = id;
        this.spoken = wish.settings().speaks();
        this.timeline = wish.timeline();
        this.previousItemId = previousItemId;
        this.history = history;
        this.events = events;
        events.add(event().setReplyStarted(
                        ReplyStarted.newBuilder().setSpoken(spoken).putAllMetadata(wish.metadata())));
    }

    String id() {
        return id;
    }

    boolean writes(Entry entry) {
        return items.contains(entry);
    }

    void pass(GenerateResponse from, long nowNanos) {
        ReplyPiece.Builder piece = ReplyPiece.newBuilder();
        switch (from.getEventCase()) {
            case TEXT -> {
                Entry entry = message();
                entry.setText(0, entry.message().getParts(0).getText() + from.getText());
                voiced.wrote(from.getText());
                piece.setItemId(entry.id()).setText(from.getText());
            }
            case AUDIO -> {
                voiced.sent(from.getAudio(), nowNanos);
                timeline.audioSent(nowNanos);
                piece.setItemId(message().id()).setAudio(from.getAudio());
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
        if (!stoppedShort) {
            voiced.complete();
        } else if (spoken && message != null) {
            // The thinker runs ahead of the talker, and what was never voiced was never heard.
            message.setText(0, voiced.heardBy(voiced.sentMs()));
        }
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
