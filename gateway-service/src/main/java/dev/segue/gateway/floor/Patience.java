package dev.segue.gateway.floor;

import dev.segue.v1.Eagerness;
import java.util.Optional;
import java.util.OptionalDouble;

/** How long a pause must last to end a turn, from how the speaker sounded and what they said last. */
final class Patience {
    /** For a pause of which nothing is known. */
    static final int PLAIN_MS = 500;

    private static final int FINISHED_MS = 200;
    private static final int UNSURE_MS = 1200;
    private static final int UNFINISHED_MS = 2400;

    private Patience() {}

    static int waitMs(Eagerness eagerness, OptionalDouble finished, Optional<String> words) {
        int usualMs = usualMs(finished, words);
        return switch (eagerness) {
            case EAGERNESS_LOW -> 2 * usualMs;
            case EAGERNESS_HIGH -> Math.max(FINISHED_MS, usualMs / 2);
            default -> usualMs;
        };
    }

    private static int usualMs(OptionalDouble finished, Optional<String> words) {
        if (words.filter(String::isBlank).isPresent()) {
            return PLAIN_MS;
        }
        Remarks.Ending ending = words.map(Remarks::ending).orElse(Remarks.Ending.STATEMENT);
        if (ending == Remarks.Ending.DANGLING) {
            return UNFINISHED_MS;
        }
        if (finished.isEmpty()) {
            return ending == Remarks.Ending.OPEN ? UNSURE_MS : PLAIN_MS;
        }
        double needed = switch (ending) {
            // A transcriber puts a question mark on anything that begins as a question does, and is slower with a full
            // stop.
            case QUESTION -> 0.65;
            case STATEMENT -> 0.2;
            case OPEN, DANGLING -> 0.95;
        };
        return finished.getAsDouble() >= needed
                ? FINISHED_MS
                : ending == Remarks.Ending.OPEN && finished.getAsDouble() < 0.5 ? UNFINISHED_MS : UNSURE_MS;
    }
}
