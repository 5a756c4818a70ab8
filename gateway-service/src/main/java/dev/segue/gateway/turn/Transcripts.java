package dev.segue.gateway.turn;

import dev.segue.v1.Transcript;

/** Changes to transcripts. */
public final class Transcripts {
    private Transcripts() {}

    /** Segments and their tokens would give away what a filter has removed, so they go if the words differ. */
    public static Transcript reworded(Transcript heard, String text) {
        return text.equals(heard.getText())
                ? heard
                : heard.toBuilder().setText(text).clearSegments().build();
    }
}
