package dev.segue.gateway.session;

import dev.segue.operations.memory.RecentCache;
import dev.segue.v1.Item;
import dev.segue.v1.ItemTruncated;
import dev.segue.v1.PlacedItem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A session's items, in order. It tells the client of each one that leaves, and of each cut. */
final class History {
    /** Enough for an hour of frames. A client may still name an item that has left, without being at fault. */
    private static final int REMEMBERED_IDS = 8192;

    private final List<Entry> entries = new ArrayList<>();
    private final RecentCache<String, Boolean> departedIds = RecentCache.ofCount(REMEMBERED_IDS);
    private final Events events;

    private final Minutes minutes;

    History(Events events, Minutes minutes) {
        this.events = events;
        this.minutes = minutes;
    }

    /** An empty one, for items that belong to no conversation. */
    History scratch() {
        return new History(events, minutes);
    }

    /** A view, oldest first. */
    List<Entry> entries() {
        return Collections.unmodifiableList(entries);
    }

    /** Equal until an item comes, goes or changes. */
    List<Item> version() {
        return entries.stream().map(Entry::item).toList();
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
        Entry entry = new Entry(item, minutes.nowS());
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

    /** As {@link #remove}, for an item that leaves for lack of room, and so stays in the session's record. */
    void retire(Entry entry) {
        minutes.keep(entry);
        remove(entry);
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

    /** The cut of the latest spoken reply at where its listener is now, to be made once it has ended. */
    Runnable cutByClock() {
        Optional<Entry> latest = latestSpoken();
        OptionalLong playedMs =
                latest.flatMap(Entry::voiced).map(Voiced::playheadMs).orElse(OptionalLong.empty());
        return () -> playedMs.ifPresent(ms -> cut(latest.orElseThrow(), ms, true));
    }

    /** How long the latest spoken reply has yet to play. */
    Duration unplayed() {
        return latestSpoken().flatMap(Entry::voiced).map(Voiced::unplayed).orElse(Duration.ZERO);
    }

    private Optional<Entry> latestSpoken() {
        return entries.reversed().stream()
                .filter(entry -> entry.voiced().isPresent())
                .findFirst();
    }

    private void cut(Entry entry, long playedMs, boolean byClock) {
        entry.voiced().ifPresent(voiced -> entry.setText(0, voiced.cutAt(playedMs)));
        events.add(Events.event()
                .setTruncated(ItemTruncated.newBuilder()
                        .setItemId(entry.id())
                        .setAudioEndMs((int) playedMs)
                        .setText(entry.text())
                        .setByClock(byClock)));
    }
}
