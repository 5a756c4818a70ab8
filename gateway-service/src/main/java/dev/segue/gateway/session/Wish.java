package dev.segue.gateway.session;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A reply that is wanted, and waits for the recordings before it to be heard.
 *
 * @param input what it replies to in place of the history
 */
record Wish(
        Kind kind, Settings settings, Map<String, String> metadata, Optional<List<Entry>> input, Timeline timeline) {
    enum Kind {
        /** For a turn that has ended. Nobody is told of it unless it starts. */
        UNASKED,
        ASKED,
        OUT_OF_BAND,
        GREETING
    }

    static Wish of(Kind kind, Settings settings, Timeline timeline) {
        return new Wish(kind, settings, Map.of(), Optional.empty(), timeline);
    }

    long bytes() {
        return input.stream()
                .flatMap(List::stream)
                .mapToLong(entry -> entry.item().getSerializedSize())
                .sum();
    }
}
