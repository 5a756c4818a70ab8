package dev.segue.transcriber.backend.whisper;

/** What the recogniser makes of an excerpt. */
sealed interface Heard permits Hypothesis, Heard.TwoLanguages {
    /** No words yet: the excerpt must be cut at this position. */
    record TwoLanguages(int position) implements Heard {}
}
