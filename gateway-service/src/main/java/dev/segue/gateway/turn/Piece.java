package dev.segue.gateway.turn;

import dev.segue.phrasing.Diction;
import dev.segue.phrasing.Phraser;
import dev.segue.v1.ToolCall;
import java.util.List;
import java.util.stream.Stream;

/** A piece of a reply on its way through the filters after the thinker. */
sealed interface Piece {
    /** A stretch of text, and the phrases in which it is said. Their words count from its start. */
    record Passage(String text, List<dev.segue.phrasing.Phrase> phrases) implements Piece {
        /** For text that stands by itself. */
        static Passage of(String text, Diction diction) {
            Phraser phraser = new Phraser(diction);
            return new Passage(
                    text,
                    Stream.concat(phraser.accept(text).stream(), phraser.finish().stream())
                            .toList());
        }
    }

    record Invocation(ToolCall call) implements Piece {}
}
