package dev.segue.gateway.session;

import dev.segue.gateway.pacing.Playhead;
import dev.segue.gateway.turn.Speech;
import dev.segue.v1.Audio;
import dev.segue.v1.SpokenWord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A spoken reply as it was sent: its text, when each word begins, and the playhead that says how far its listener has got.
 * It keeps all of that after a cut, so that a later cut can keep more.
 */
final class Voiced {
    private record Word(long startMs, int textEnd) {}

    private final StringBuilder text = new StringBuilder();
    private final List<Word> words = new ArrayList<>();
    private long samples;
    private @Nullable Playhead playhead;
    private boolean whole;
    private boolean cut;

    void wrote(String piece) {
        text.append(piece);
    }

    boolean hasBegun() {
        return playhead != null;
    }

    void sent(Audio audio, Playhead its) {
        if (playhead == null) {
            playhead = its;
            its.begin();
        }
        for (SpokenWord word : audio.getWordsList()) {
            words.add(new Word(Math.round(word.getStartS() * 1000), word.getTextEnd()));
        }
        samples += audio.getPcm().size() / Speech.FRAME_BYTES;
    }

    /** Says that all of the text has been voiced. */
    void complete() {
        whole = true;
    }

    long sentMs() {
        return Speech.duration(samples).toMillis();
    }

    /** What the listener has been sent and has yet to hear. */
    Duration unplayed() {
        return Duration.ofMillis(
                cut || playhead == null
                        ? 0
                        : Math.max(
                                0,
                                Speech.duration(samples)
                                        .minus(playhead.played())
                                        .toMillis()));
    }

    /** Where the clock would cut it now. Empty if it has played to its end, or has been cut already. */
    OptionalLong playheadMs() {
        long unplayedMs = unplayed().toMillis();
        return cut || (whole && unplayedMs == 0)
                ? OptionalLong.empty()
                : OptionalLong.of(Math.max(0, sentMs() - unplayedMs));
    }

    /** The text up to the end of the word that was playing. From now on the clock has no say. */
    String cutAt(long playedMs) {
        cut = true;
        return heardBy(playedMs);
    }

    String heardBy(long playedMs) {
        if (whole && playedMs >= sentMs()) {
            return text.toString();
        }
        if (words.isEmpty()) {
            return shareOfText(playedMs);
        }
        int codePoints = words.stream()
                .filter(word -> word.startMs() < playedMs)
                .mapToInt(Word::textEnd)
                .max()
                .orElse(0);
        return text.substring(0, text.offsetByCodePoints(0, codePoints));
    }

    /** A thinker that speaks for itself gives no word times, so its words are taken to be evenly spread. */
    private String shareOfText(long playedMs) {
        if (playedMs == 0 || sentMs() == 0) {
            return "";
        }
        int end = text.indexOf(" ", (int) (text.length() * Math.min(playedMs, sentMs()) / sentMs()));
        return end < 0 ? text.toString() : text.substring(0, end);
    }
}
