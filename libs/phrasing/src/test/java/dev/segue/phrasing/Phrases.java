package dev.segue.phrasing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntSupplier;

/** Ways to run the phraser and to look at what it gives. */
final class Phrases {
    /** What the talker accepts in one phrase, context included. */
    private static final int MAX_PHRASE_CHARS = 4096;

    private Phrases() {}

    static List<Phrase> of(String text) {
        return of(text, Locale.ENGLISH, () -> 1);
    }

    static List<Phrase> of(String text, Locale locale, IntSupplier deltaLength) {
        return of(text, new Diction(locale), deltaLength);
    }

    static List<Phrase> of(String text, Diction diction, IntSupplier deltaLength) {
        var phraser = new Phraser(diction);
        var phrases = new ArrayList<Phrase>();
        for (int at = 0; at < text.length(); ) {
            int end = at + Math.min(text.length() - at, deltaLength.getAsInt());
            phrases.addAll(phraser.accept(text.substring(at, end)));
            at = end;
        }
        phrases.addAll(phraser.finish());
        return phrases;
    }

    static String spoken(Phrase phrase) {
        return phrase.words().stream().map(Word::spoken).collect(joining(" "));
    }

    static String spoken(List<Phrase> phrases) {
        return phrases.stream().map(Phrases::spoken).collect(joining(" "));
    }

    /** The words alone, in lower case. */
    static String heard(List<Phrase> phrases) {
        return spoken(phrases)
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^\\p{L}\\p{N}']+", " ")
                .strip();
    }

    /** What holds for any text: words are in order, inside the text and audible, and phrases are bounded. */
    static void assertWellFormed(List<Phrase> phrases, String text) {
        int end = 0;
        for (Phrase phrase : phrases) {
            for (Word word : phrase.words()) {
                assertThat(word.start()).isBetween(end, word.end() - 1);
                assertThat(word.spoken()).isNotBlank();
                assertThat(word.spoken().codePoints()).noneMatch(c -> Character.getType(c) == Character.SURROGATE);
                end = word.end();
            }
            String context = String.join(" ", phrase.preceding()) + String.join(" ", phrase.following());
            assertThat(spoken(phrase).length() + context.length()).isLessThan(MAX_PHRASE_CHARS);
        }
        assertThat(end).isLessThanOrEqualTo(text.length());
    }
}
