package dev.segue.gateway.floor;

import dev.segue.v1.Eagerness;
import java.util.OptionalDouble;

/** How long a pause must last to end a turn, from what the speaker said last and how they sounded. */
final class Patience {
    /** For a pause of which nothing is known. */
    static final int PLAIN_MS = 500;

    private static final int FINISHED_MS = 200;
    private static final int UNSURE_MS = 1200;
    private static final int UNFINISHED_MS = 2400;

    /** Nine in ten finished sentences have this closure, and one in twenty that were broken off. */
    private static final double SURE_CLOSURE = 0.8;

    /** After a word or two, as in "Yes" or "On Friday", the transcriber is in doubt whether to punctuate at all. */
    private static final double SURE_CURT_CLOSURE = 0.55;

    private static final int CURT_WORDS = 2;

    /**
     * How much less closure a wholly finished tone asks for. The tone is the more often wrong, and on a CPU judging it
     * holds the reply up by a tenth of a second, so it decides only the close cases.
     */
    private static final double TONE_WEIGHT = 0.08;

    private Patience() {}

    /** {@code tone} is a {@link Cue.Verdict}'s. A higher one never makes the wait longer. */
    static int waitMs(Eagerness eagerness, Cue.Words words, OptionalDouble tone) {
        int usualMs = usualMs(words, tone);
        return switch (eagerness) {
            case EAGERNESS_LOW -> 2 * usualMs;
            case EAGERNESS_HIGH -> Math.max(FINISHED_MS, usualMs / 2);
            default -> usualMs;
        };
    }

    private static int usualMs(Cue.Words words, OptionalDouble tone) {
        if (words.text().filter(String::isBlank).isPresent()) {
            return PLAIN_MS;
        }
        Remarks.Ending ending = words.text().map(Remarks::ending).orElse(Remarks.Ending.STATEMENT);
        if (words.closure().isPresent() ? isClosed(words, tone.orElse(0.5)) : soundsClosed(ending, tone)) {
            return FINISHED_MS;
        }
        return switch (ending) {
            case DANGLING -> UNFINISHED_MS;
            case OPEN -> tone.orElse(1) < 0.5 ? UNFINISHED_MS : UNSURE_MS;
            case QUESTION, STATEMENT -> tone.isEmpty() && words.closure().isEmpty() ? PLAIN_MS : UNSURE_MS;
        };
    }

    private static boolean isClosed(Cue.Words words, double tone) {
        boolean curt = Remarks.wordCount(words.text().orElse("")) <= CURT_WORDS;
        return words.closure().orElseThrow() >= (curt ? SURE_CURT_CLOSURE : SURE_CLOSURE) - TONE_WEIGHT * tone;
    }

    /** A transcriber puts a question mark on anything that begins as a question does, and is slower with a full stop. */
    private static boolean soundsClosed(Remarks.Ending ending, OptionalDouble tone) {
        double finished = tone.orElse(0);
        return switch (ending) {
            case STATEMENT -> finished >= 0.2;
            case QUESTION -> finished >= 0.65;
            case OPEN -> finished >= 0.95;
            case DANGLING -> false;
        };
    }
}
