package dev.segue.gateway.session;

import dev.segue.gateway.time.NanoClock;
import dev.segue.v1.RecordedItem;
import dev.segue.v1.ReplyEnded;
import dev.segue.v1.SessionRecord;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a session's record holds beyond its final history. Nothing is kept unless somebody wants the record. */
final class Minutes {
    private static final int FORMAT = 1;
    private static final int MAX_ITEM_BYTES = 1 << 20;
    private static final int MAX_REPLIES = 2048;

    private final boolean wanted;
    private final NanoClock clock;
    private final long openedNanos;
    private final SessionRecord.Builder record = SessionRecord.newBuilder().setFormat(FORMAT);
    private long itemBytes;
    private long replyBytes;

    Minutes(boolean wanted, NanoClock clock) {
        this.wanted = wanted;
        this.clock = clock;
        this.openedNanos = clock.nanos();
    }

    /** From the session's start. */
    double nowS() {
        return (clock.nanos() - openedNanos) / 1e9;
    }

    long bytes() {
        return itemBytes + replyBytes;
    }

    /** For an item that is leaving the history. */
    void keep(Entry entry) {
        if (wanted && hasRoom(itemBytes < MAX_ITEM_BYTES)) {
            RecordedItem item = recorded(entry);
            record.addItems(item);
            itemBytes += item.getSerializedSize();
        }
    }

    void replied(ReplyEnded ended) {
        if (wanted && hasRoom(record.getRepliesCount() < MAX_REPLIES)) {
            record.addReplies(ended);
            replyBytes += ended.getSerializedSize();
        }
    }

    Optional<SessionRecord.Builder> close(List<Entry> history) {
        if (!wanted) {
            return Optional.empty();
        }
        List<RecordedItem> items = Stream.concat(
                        record.getItemsList().stream(), history.stream().map(Minutes::recorded))
                .sorted(Comparator.comparingDouble(RecordedItem::getAtS))
                .toList();
        return Optional.of(record.clearItems().addAllItems(items).setDurationS(nowS()));
    }

    private boolean hasRoom(boolean fits) {
        record.setIncomplete(record.getIncomplete() || !fits);
        return fits;
    }

    private static RecordedItem recorded(Entry entry) {
        return RecordedItem.newBuilder()
                .setId(entry.id())
                .setRole(entry.role())
                .setText(entry.text())
                .addAllToolCalls(entry.message().getToolCallsList())
                .setAtS(entry.addedS())
                .build();
    }
}
