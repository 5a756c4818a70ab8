package dev.segue.gateway.session;

import dev.segue.gateway.time.NanoClock;
import dev.segue.proto.SegueException;
import dev.segue.v1.ConverseResponse;
import dev.segue.v1.Failure;
import dev.segue.v1.ItemHearing;
import dev.segue.v1.Refusal;
import dev.segue.v1.RefusalReason;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The events between a session and its edge. Adding never waits. Instead, the session stops taking its reply's events
 * while some wait here, and stops taking commands while many do.
 */
final class Events {
    /** Under three seconds of speech, so that word of an interruption is never far behind. */
    private static final int REPLY_ROOM_BYTES = 128 << 10;

    /** Well above that, so that a slow reader can still interrupt. */
    private static final int COMMAND_ROOM_BYTES = 1 << 20;

    /** An edge repeats a client's id in its refusal, so it must not be a way to fill the queue. */
    private static final int MAX_EVENT_ID_CHARS = 512;

    private final Queue<ConverseResponse> queue = new ArrayDeque<>();
    private final NanoClock clock;
    private final Runnable onRoom;
    private final Consumer<Failure> onRefusal;
    private long bytes;
    private long seq;
    private long unreadSinceNanos;
    private boolean ended;
    private @Nullable SegueException endReason;

    /** {@code onRoom} runs on the reader's thread when there is room again. */
    Events(NanoClock clock, Runnable onRoom, Consumer<Failure> onRefusal) {
        this.onRefusal = onRefusal;
        this.clock = clock;
        this.onRoom = onRoom;
    }

    static ConverseResponse.Builder event() {
        return ConverseResponse.newBuilder();
    }

    synchronized void add(ConverseResponse.Builder builder) {
        if (!ended) {
            if (queue.isEmpty()) {
                unreadSinceNanos = clock.nanos();
            }
            ConverseResponse event = builder.setSeq(seq++).build();
            queue.add(event);
            bytes += event.getSerializedSize();
            notifyAll();
        }
    }

    void refuse(String eventId, SegueException why, RefusalReason reason) {
        onRefusal.accept(why.failure());
        add(event().setRefused(Refusal.newBuilder()
                .setEventId(eventId.length() > MAX_EVENT_ID_CHARS ? "" : eventId)
                .setFailure(why.failure())
                .setReason(reason)));
    }

    void caption(String itemId, int part, String text) {
        add(event().setHearing(ItemHearing.newBuilder()
                .setItemId(itemId)
                .setPartIndex(part)
                .setText(text)));
    }

    synchronized boolean hasRoomForReply() {
        return bytes < REPLY_ROOM_BYTES;
    }

    synchronized boolean hasRoomForCommands() {
        return bytes < COMMAND_ROOM_BYTES;
    }

    /** The reader gets the events that wait, and then {@code reason} if there is one. The first end stands. */
    synchronized void end(@Nullable SegueException reason) {
        if (!ended) {
            ended = true;
            endReason = reason;
            unreadSinceNanos = queue.isEmpty() ? clock.nanos() : unreadSinceNanos;
            notifyAll();
        }
    }

    /** Ends at once, without the events that wait. */
    synchronized void discard() {
        end(null);
        queue.clear();
        bytes = 0;
    }

    /** How long the reader has had something to take, the end included, and taken nothing. */
    synchronized long unreadNanos() {
        return queue.isEmpty() && !ended ? 0 : clock.nanos() - unreadSinceNanos;
    }

    synchronized Optional<ConverseResponse> take() {
        try {
            while (queue.isEmpty() && !ended) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw SegueException.unavailable("The session's reader was stopped.");
        }
        ConverseResponse event = queue.poll();
        if (event == null) {
            if (endReason != null) {
                throw endReason;
            }
            return Optional.empty();
        }
        boolean hadRoomForReply = hasRoomForReply();
        boolean hadRoomForCommands = hasRoomForCommands();
        bytes -= event.getSerializedSize();
        unreadSinceNanos = clock.nanos();
        if (hadRoomForReply != hasRoomForReply() || hadRoomForCommands != hasRoomForCommands()) {
            onRoom.run();
        }
        return Optional.of(event);
    }
}
