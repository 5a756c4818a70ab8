package dev.segue.gateway.session;

import dev.segue.operations.memory.RecentCache;
import dev.segue.v1.Item;
import dev.segue.v1.ItemTruncated;
import dev.segue.v1.Part;
import dev.segue.v1.PlacedItem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A session's items, in order. It tells the client of each one that leaves, and of each cut. */
final class History {
    /** Enough for an hour of frames. A client may still name an item that has left, without being at fault. */
    private static final int REMEMBERED_IDS = 8192;

    private final List<Entry> entries = new ArrayList<>();
    private final RecentCache<String, Boolean> departedIds = RecentCache.ofCount(REMEMBERED_IDS);
    private final Events events;

    History(Events events) {
        this.events = events;
    }

    /** A view, oldest first. */
    List<Entry> entries() {
        return Collections.unmodifiableList(entries);
    }

    Optional<Entry> find(String id) {
        return entries.stream().filter(entry -> entry.id().equals(id)).findFirst();
    }

    boolean everHeld(String id) {
        return departedIds.get(id).isPresent() || find(id).isPresent();
    }

    long bytes() {
        return entries.stream()
                .mapToLong(entry -> entry.item().getSerializedSize())
                .sum();
    }

    /** Adds after the item with this id: at the start if the id is empty, and at the end if there is no such item. */
    Entry add(Item item, @Nullable String previousId) {
        int index = previousId == null
                ? entries.size()
                : previousId.isEmpty()
                        ? 0
                        : find(previousId)
                                .map(found -> entries.indexOf(found) + 1)
                                .orElse(entries.size());
        Entry entry = new Entry(item);
        entries.add(index, entry);
        return entry;
    }

    PlacedItem placed(Entry entry) {
        int index = entries.indexOf(entry);
        return PlacedItem.newBuilder()
                .setItem(entry.outline())
                .setPreviousItemId(index <= 0 ? "" : entries.get(index - 1).id())
                .build();
    }

    void remove(Entry entry) {
        if (entries.remove(entry)) {
            departedIds.put(entry.id(), true);
            events.add(Events.event().setDeleted(entry.id()));
        }
    }

    /** Cuts a reply where the client says that it stopped playing. One that was not spoken here stays as it is. */
    void cut(Entry entry, long playedMs) {
        cut(entry, playedMs, false);
    }

    /** Cuts the latest spoken reply where its listener should be, if that is not its end. */
    void cutByClock(long nowNanos) {
        entries.reversed().stream()
                .filter(entry -> entry.voiced().isPresent())
                .findFirst()
                .ifPresent(entry -> entry.voiced()
                        .orElseThrow()
                        .playheadMs(nowNanos)
                        .ifPresent(playedMs -> cut(entry, playedMs, true)));
    }

    private void cut(Entry entry, long playedMs, boolean byClock) {
        entry.voiced().ifPresent(voiced -> entry.setText(0, voiced.cutAt(playedMs)));
        events.add(Events.event()
                .setTruncated(ItemTruncated.newBuilder()
                        .setItemId(entry.id())
                        .setAudioEndMs((int) playedMs)
                        .setText(entry.message().getPartsList().stream()
                                .map(Part::getText)
                                .collect(Collectors.joining()))
                        .setByClock(byClock)));
    }
}
