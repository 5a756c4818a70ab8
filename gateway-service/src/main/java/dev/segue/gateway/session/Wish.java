package dev.segue.gateway.session;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A reply that is wanted, and waits for the recordings before it to be heard.
 *
 * @param input what it replies to in place of the history
 * @param say its words, if no thinker is to write them
 */
record Wish(
        Kind kind,
        Settings settings,
        Map<String, String> metadata,
        Optional<List<Entry>> input,
        Optional<String> say,
        Timeline timeline) {
    enum Kind {
        /** For a turn that has ended. Nobody is told of it unless it starts. */
        UNASKED,
        ASKED,
        OUT_OF_BAND,
        GREETING
    }

    static Wish of(Kind kind, Settings settings, Timeline timeline) {
        return new Wish(
                kind,
                settings,
                Map.of(),
                Optional.empty(),
                Optional.of(settings.all().getGreeting()).filter(_ -> kind == Kind.GREETING),
                timeline);
    }

    long bytes() {
        return say.orElse("").length()
                + input.stream()
                        .flatMap(List::stream)
                        .mapToLong(entry -> entry.item().getSerializedSize())
                        .sum();
    }
}
