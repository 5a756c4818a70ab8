package dev.segue.phrasing;

import com.optimaize.langdetect.DetectedLanguage;
import com.optimaize.langdetect.LanguageDetector;
import com.optimaize.langdetect.LanguageDetectorBuilder;
import com.optimaize.langdetect.ngram.NgramExtractors;
import com.optimaize.langdetect.profiles.BuiltInLanguages;
import com.optimaize.langdetect.profiles.LanguageProfileReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells which of a few languages a text is in, from as little of it as will do. */
public final class LanguageGuess {
    /** A name or a borrowed word can fill fewer letters than this. */
    private static final int MIN_LETTERS = 16;

    /** Waiting for more would hold up the voice too long. */
    private static final int MAX_CHARS = 80;

    private static final double SURE = 0.9999;

    /** What it takes to leave the usual language when no more text will come. */
    private static final double LIKELY = 0.99;

    /** Bounded by the talkers that a gateway has seen. */
    private static final Map<Set<String>, LanguageGuess> MADE = new ConcurrentHashMap<>();

    private final @Nullable LanguageDetector detector;

    private LanguageGuess(Set<String> languages) {
        try {
            var profiles = new LanguageProfileReader()
                    .readBuiltIn(BuiltInLanguages.getLanguages().stream()
                            .filter(locale -> languages.contains(locale.getLanguage()))
                            .toList());
            detector = profiles.isEmpty()
                    ? null
                    : LanguageDetectorBuilder.create(NgramExtractors.standard())
                            .shortTextAlgorithm(Integer.MAX_VALUE)
                            .withProfiles(profiles)
                            .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Takes ISO 639-1 codes. One that it does not know is never guessed. */
    public static LanguageGuess among(Set<String> languages) {
        return MADE.computeIfAbsent(Set.copyOf(languages), LanguageGuess::new);
    }

    /** Empty if more text is needed, which it never is of a {@code whole} one. In doubt the answer is {@code usual}. */
    public Optional<String> of(CharSequence text, String usual, boolean whole) {
        String start = text.subSequence(0, Math.min(text.length(), MAX_CHARS)).toString();
        boolean last = whole || start.length() == MAX_CHARS;
        // One character of Chinese or Japanese tells as much as several letters.
        if (!last
                && start.codePoints()
                                .filter(Character::isLetter)
                                .map(letter -> letter >= 'ぁ' ? 3 : 1)
                                .sum()
                        < MIN_LETTERS) {
            return Optional.empty();
        }
        Map<String, Double> odds = detector == null
                ? Map.of()
                : detector.getProbabilities(start).stream()
                        .collect(Collectors.toMap(
                                found -> found.getLocale().getLanguage(),
                                DetectedLanguage::getProbability,
                                Double::sum));
        return odds.entrySet().stream()
                .filter(language -> language.getValue() >= (last ? LIKELY : SURE))
                .map(Map.Entry::getKey)
                .findAny()
                .or(() -> last ? Optional.of(usual) : Optional.empty());
    }
}
