package dev.segue.phrasing;

import java.util.List;
import java.util.Locale;

/**
 * Turns one reply's text, as it is written, into phrases to speak: a short one first, then longer ones, then whole
 * sentences.
 *
 * <p>Text passes three steps: {@link Tokenizer} finds the written words under the Markdown, {@link Narrator} decides
 * how each is said, and {@link Cutter} groups them. Each sees one char or word at a time, so the phrases depend on the
 * text alone and never on how it was split into deltas. Each holds a bounded amount, so time is linear in the text.
 *
 * <p>Not thread-safe.
 */
public final class Phraser {
    private final Cutter cutter = new Cutter();
    private final Tokenizer tokenizer;

    /** A phraser for English. */
    public Phraser() {
        this(new Diction(Locale.ENGLISH));
    }

    public Phraser(Diction diction) {
        tokenizer = new Tokenizer(new Narrator(diction.language(), cutter));
    }

    /** Loads the rules for reading, which would otherwise hold up the first listener. */
    public static void warmUp() {
        Phraser phraser = new Phraser();
        phraser.accept("Dr. Lee paid $2.50 on the 3rd.");
        phraser.finish();
    }

    /** Takes the next piece of the text, and returns the phrases that it completes. */
    public List<Phrase> accept(String delta) {
        for (int i = 0; i < delta.length(); i++) {
            tokenizer.accept(delta.charAt(i));
        }
        return cutter.takePhrases();
    }

    /** Ends the text, and returns what is left to say. */
    public List<Phrase> finish() {
        tokenizer.finish();
        return cutter.takePhrases();
    }
}
