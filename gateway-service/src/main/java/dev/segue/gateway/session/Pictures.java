package dev.segue.gateway.session;

import dev.segue.gateway.time.NanoClock;
import dev.segue.gateway.turn.Images;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells a camera's frames from photos, which clients send alike, and knows which images the stages have seen.
 *
 * <p>Images are photos, and stay, until their {@link Cadence} shows them to be a stream. From then on each replaces the
 * one before, so a camera holds one place in the history.
 */
final class Pictures {
    private record Shot(Entry entry, long arrivedNanos) {}

    /** Over a second of the quickest camera. */
    private static final int REMEMBERED_SHOTS = 128;

    /** A frame older than this no longer shows what the speaker is asking about. */
    private static final long STAND_IN_NANOS = Duration.ofSeconds(10).toNanos();

    /** What a stage blames when it cannot read an image. */
    private static final Set<String> IMAGE_PARAMS = Set.of("image", "max_pixels");

    private final History history;
    private final NanoClock clock;

    /** Entries whose images have not been through the vision stage yet, and when they came. */
    private final Map<Entry, Long> unseen = new HashMap<>();

    /** The latest images that were each a message by itself. While {@link #streaming}, only the last. */
    private final List<Shot> shots = new ArrayList<>();

    private boolean streaming;
    private @Nullable Shot latestSeen;

    Pictures(History history, NanoClock clock) {
        this.history = history;
        this.clock = clock;
    }

    /** The images of one request, and when they came, if the stages had not seen them when it was made. */
    record Unseen(Map<Entry, Long> arrivedNanos) {}

    void added(Entry entry) {
        long nowNanos = clock.nanos();
        if (!entry.images().isEmpty()) {
            unseen.put(entry, nowNanos);
        }
        if (entry.isImageAlone() && !entry.item().getKeep()) {
            shot(new Shot(entry, nowNanos));
        }
        unseen.keySet().retainAll(history.entries());
    }

    /** The camera's frame in the history. */
    Optional<Entry> frame() {
        return streaming ? Optional.of(shots.getLast().entry()).filter(history.entries()::contains) : Optional.empty();
    }

    /** The newest frame that a reply need not wait for, which may have left the history; failing that, the newest. */
    Optional<Entry> readyFrame() {
        Shot seen = latestSeen;
        boolean standsIn = seen != null && clock.nanos() - seen.arrivedNanos() <= STAND_IN_NANOS;
        return frame().map(newest -> standsIn ? Objects.requireNonNull(seen).entry() : newest);
    }

    /** Those of the history's images that a request with {@code frame} would be the first to show. */
    Unseen unseenWith(Optional<Entry> frame) {
        unseen.keySet().retainAll(history.entries());
        Map<Entry, Long> shown = new HashMap<>(unseen);
        frame().filter(newest -> !frame.equals(Optional.of(newest))).ifPresent(shown::remove);
        return new Unseen(shown);
    }

    /**
     * Learns from the end of a request that showed these images. A damaged one would fail every later reply too, so it
     * leaves the history. If the failure does not say which one that is, all that may be to blame do.
     *
     * @return whether any that left was more than a frame
     */
    boolean learn(Unseen shown, End end) {
        boolean lostPhoto = false;
        for (Entry entry : shown.arrivedNanos().keySet()) {
            if (blames(end.getFailure(), entry) && unseen.remove(entry) != null) {
                lostPhoto |= !frame().equals(Optional.of(entry));
                history.remove(entry);
            } else if (!end.hasFailure() && end.getFinishReason() != FinishReason.FINISH_REASON_ABORT) {
                unseen.remove(entry);
                seen(new Shot(entry, Objects.requireNonNull(shown.arrivedNanos().get(entry))));
            }
        }
        return lostPhoto;
    }

    private void shot(Shot next) {
        if (streaming) {
            Shot previous = shots.removeLast();
            history.remove(previous.entry());
            streaming = next.arrivedNanos() - previous.arrivedNanos() <= Cadence.MAX_GAP_NANOS;
            latestSeen = streaming ? latestSeen : null;
            shots.add(next);
            return;
        }
        shots.add(next);
        int frames = Cadence.frames(shots.stream().map(Shot::arrivedNanos).toList());
        if (frames > 0) {
            List<Shot> earlier = shots.subList(shots.size() - frames, shots.size() - 1);
            earlier.forEach(frame -> history.remove(frame.entry()));
            latestSeen = earlier.contains(latestSeen) ? latestSeen : null;
            shots.subList(0, shots.size() - 1).clear();
            streaming = true;
        } else if (shots.size() > REMEMBERED_SHOTS) {
            shots.removeFirst();
        }
    }

    private void seen(Shot shot) {
        boolean newer = latestSeen == null || shot.arrivedNanos() - latestSeen.arrivedNanos() >= 0;
        boolean mayBeFrame = shots.contains(shot) || !history.entries().contains(shot.entry());
        if (newer && mayBeFrame && shot.entry().isImageAlone()) {
            latestSeen = shot;
        }
    }

    private static boolean blames(Failure failure, Entry entry) {
        if (!failure.getImageSha256().isEmpty()) {
            return entry.images().stream().map(Images::sha256).anyMatch(failure.getImageSha256()::equals);
        }
        return failure.getCode() == FailureCode.FAILURE_CODE_INVALID_REQUEST
                && IMAGE_PARAMS.contains(failure.getParam());
    }
}
