package dev.segue.gateway.floor;

import java.util.function.Consumer;

/**
 * What the stages are to work on while one turn is spoken. Most sentences are known a quarter of a second before their last
 * word is over. So the speech is skimmed as it comes, and a reply is begun on words that sound whole.
 */
final class Foresight {
    /** Hardly a question is shorter. */
    private static final int FIRST_SKIM_MS = 16 * Floor.FRAME_MS;

    private static final int MIN_SKIM_GAP_MS = 5 * Floor.FRAME_MS;

    /** After a skim for which the stages had no time. */
    private static final int RETRY_MS = 2 * Floor.FRAME_MS;

    /** The most that is left of a word once it can be told. */
    private static final int TAIL_MS = 13 * Floor.FRAME_MS;

    /** Lower than what ends a turn, since a wrong guess costs only work. */
    private static final double LIKELY_WHOLE = 0.5;

    /** About three words. A thinker reads fewer in nearly the same time. */
    private static final int MIN_READING_CHARS = 14;

    private static final long NONE = -1;

    private final Consumer<Move> moves;
    private long skimmingMs = NONE;
    private long nextSkimMs;
    private int readChars;

    /** The words that a reply has been begun on, if any, and where they were heard to end. */
    private String expected = "";

    private long expectedMs;

    Foresight(long voiceMs, Consumer<Move> moves) {
        this.moves = moves;
        nextSkimMs = voiceMs + FIRST_SKIM_MS;
    }

    /** The speaker is still talking. While that may be the end of the expected words, their reply has the cores to itself. */
    void speech(long nowMs) {
        if (!expected.isEmpty()) {
            if (nowMs - expectedMs > TAIL_MS) {
                retract();
            }
        } else if (skimmingMs == NONE && nowMs >= nextSkimMs) {
            skimmingMs = nowMs;
            moves.accept(new Move.Skim(nowMs));
        }
    }

    /** The transcriber has been asked something else, so a skim that is under way gets no answer. */
    void interrupted() {
        skimmingMs = NONE;
    }

    /** The audio has stopped in the middle of speech. Nothing would check a reply, and it must not keep its slots. */
    void stalled() {
        interrupted();
        retract();
    }

    void skimmed(Cue.Skimmed skim, long nowMs) {
        if (skim.upToMs() != skimmingMs) {
            return;
        }
        skimmingMs = NONE;
        long tookMs = nowMs - skim.upToMs();
        // The transcriber rests for half as long as it has worked.
        nextSkimMs = skim.upToMs() + Math.max(skim.text().isEmpty() ? RETRY_MS : MIN_SKIM_GAP_MS, tookMs * 3 / 2);
        String words = skim.text().orElse("");
        if (tookMs <= TAIL_MS && skim.wholeness() >= LIKELY_WHOLE) {
            expect(words, skim.upToMs());
            return;
        }
        // The last word may be cut off.
        int sureChars = words.lastIndexOf(' ');
        if (sureChars - readChars >= MIN_READING_CHARS) {
            readChars = sureChars;
            moves.accept(new Move.Read(words.substring(0, sureChars)));
        }
    }

    /** Takes all the words before a pause, and whether that is soon to end the turn. */
    void paused(String words, long speechEndMs, boolean nearEnd) {
        if (nearEnd || words.equals(expected)) {
            expect(words, speechEndMs);
        } else {
            retract();
        }
    }

    private void expect(String words, long endMs) {
        expectedMs = endMs;
        if (words.isBlank()) {
            retract();
        } else if (!words.equals(expected)) {
            expected = words;
            readChars = words.length();
            moves.accept(new Move.Expect(words));
        }
    }

    private void retract() {
        if (!expected.isEmpty()) {
            expected = "";
            moves.accept(new Move.Retract());
        }
    }
}
