package dev.segue.phrasing;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A language's readings, with the lexicon before them and the voice's scripts after. */
final class Respelling implements Language {
    private static final String POSSESSIVE = "'s";

    private final Language language;
    private final Map<String, String> lexicon = new HashMap<>();
    private final Scripts scripts;

    Respelling(Language language, Map<String, String> lexicon, Scripts scripts) {
        this.language = language;
        this.scripts = scripts;
        lexicon.forEach((word, spoken) ->
                this.lexicon.put(word.equals(word.toUpperCase(Locale.ROOT)) ? composed(word) : folded(word), spoken));
    }

    @Override
    public boolean needsNext(Token token) {
        return language.needsNext(token);
    }

    @Override
    public Reading read(Token previous, Token token, Token next) {
        Reading usual = language.read(previous, token, next);
        String core = token.core();
        String words = find(core)
                .or(() -> core.endsWith(POSSESSIVE)
                        ? find(core.substring(0, core.length() - POSSESSIVE.length()))
                                .map(name -> name + POSSESSIVE)
                        : Optional.empty())
                .orElseGet(() -> scripts.readable(usual.words()));
        return new Reading(words, usual.mark(), usual.bound());
    }

    private Optional<String> find(String word) {
        return lexicon.isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(lexicon.getOrDefault(composed(word), lexicon.get(folded(word))));
    }

    private static String folded(String word) {
        return composed(word).toLowerCase(Locale.ROOT);
    }

    private static String composed(String word) {
        return Normalizer.normalize(word, Normalizer.Form.NFC).replace('’', '\'');
    }
}
