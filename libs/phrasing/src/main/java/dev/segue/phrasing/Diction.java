package dev.segue.phrasing;

import java.util.Locale;
import java.util.Map;

/**
 * How one voice reads.
 *
 * @param locale the voice's language; with none, words stay as they are written
 * @param lexicon from a word to how it is said. A word in capitals must match exactly, and any other in any case
 */
public record Diction(Locale locale, Map<String, String> lexicon) {
    public Diction(Locale locale) {
        this(locale, Map.of());
    }

    Language language() {
        Language own = locale.getLanguage().equals("en") ? new English() : new AnyLanguage(locale);
        return new Respelling(own, lexicon, new Scripts(locale));
    }
}
