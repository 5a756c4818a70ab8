package dev.segue.talker.backend.kokoro;

import com.google.common.base.CharMatcher;
import dev.segue.talker.phonemes.Espeak;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Kokoro's languages, and how its makers spell the sounds of each. */
enum Accent {
    AMERICAN('a', "en-US", "en-us"),
    BRITISH('b', "en-GB", "en"),
    SPANISH('e', "es", "es"),
    FRENCH('f', "fr", "fr"),
    HINDI('h', "hi", "hi"),
    ITALIAN('i', "it", "it"),
    JAPANESE('j', "ja", ""),
    PORTUGUESE('p', "pt-BR", "pt-br"),
    MANDARIN('z', "zh", "");

    /** The model hears these marks, where espeak-ng would drop or change them. */
    private static final Pattern MARKS = Pattern.compile("(?:[;!?¡¿—…\"«»“”()]|[.,:](?!\\d)|(?<!\\d)[.,:])+");

    private static final Pattern LATIN = Pattern.compile("\\p{IsLatin}[\\p{IsLatin}' -]*");

    /** The sounds that take two letters, and one symbol in every language but English. */
    private static final Map<String, String> TIED =
            SoundTable.of("a^ɪ I,a^ʊ W,d^z ʣ,d^ʒ ʤ,e^ɪ A,o^ʊ O,s^s S,t^s ʦ,t^ʃ ʧ,ɔ^ɪ Y,ə^ʊ Q");

    private final char initial;
    private final String tag;
    private final String espeakVoice;

    Accent(char initial, String tag, String espeakVoice) {
        this.initial = initial;
        this.tag = tag;
        this.espeakVoice = espeakVoice;
    }

    /** A name such as {@code bf_emma} begins with its language. Any other is taken to be American. */
    static Accent ofVoice(String name) {
        return Arrays.stream(values())
                .filter(accent -> name.matches(accent.initial + "[fm]_.*"))
                .findFirst()
                .orElse(AMERICAN);
    }

    String tag() {
        return tag;
    }

    boolean needsDictionary() {
        return espeakVoice.isEmpty();
    }

    String sampleText() {
        return needsDictionary() ? "一二三四五六七." : "21 7 149.";
    }

    String sounds(Espeak espeak, String text) {
        String plain = Normalizer.normalize(
                text.replace("。", ". ").replace("、", ", ").replace("，", ", "), Normalizer.Form.NFKC);
        return CharMatcher.whitespace()
                .trimAndCollapseFrom(apart(plain, MARKS, marks -> marks, words -> words(espeak, words)), ' ');
    }

    private String words(Espeak espeak, String words) {
        UnaryOperator<String> foreign = latin -> " " + AMERICAN.words(espeak, latin) + " ";
        String sounds = switch (this) {
            case AMERICAN, BRITISH ->
                english(espeak.phonemes(espeakVoice, words.replaceAll("(?i)\\b(y)eah?\\b", "$1e'a")));
            case JAPANESE -> apart(words, LATIN, foreign, Japanese::sounds);
            case MANDARIN -> apart(words, LATIN, foreign, Mandarin::sounds);
            default -> untied(espeak.tiedPhonemes(espeakVoice, words));
        };
        // espeak-ng closes every text as a clause.
        return (words.startsWith(" ") ? " " : "")
                + CharMatcher.anyOf(".,;:!?").removeFrom(sounds).strip()
                + (words.endsWith(" ") ? " " : "");
    }

    private String english(String ipa) {
        String sounds = ipa.replace("kəkˈoːɹoʊ", "kˈoʊkəɹoʊ")
                .replace("kəkˈɔːɹəʊ", "kˈəʊkəɹəʊ")
                .replace('ʲ', 'j')
                .replace('r', 'ɹ')
                .replace('x', 'k')
                .replace('ɬ', 'l')
                .replaceAll("(?<=[a-zɹː])(?=hˈʌndɹɪd)", " ")
                .replaceAll(" z(?![^ .,])", "z");
        return this == AMERICAN ? sounds.replaceAll("(?<=nˈaɪn)ti(?!ː)", "di") : sounds;
    }

    private static String untied(String ipa) {
        String sounds = ipa;
        for (Map.Entry<String, String> pair : TIED.entrySet()) {
            sounds = sounds.replace(pair.getKey(), pair.getValue());
        }
        return CharMatcher.anyOf("^-").removeFrom(sounds);
    }

    /** Reads what matches in one way, and what lies between in another. */
    private static String apart(
            String text, Pattern pattern, UnaryOperator<String> matching, UnaryOperator<String> between) {
        String[] pieces = pattern.splitWithDelimiters(text, -1);
        return IntStream.range(0, pieces.length)
                .mapToObj(i -> pieces[i].isBlank() ? pieces[i] : (i % 2 == 0 ? between : matching).apply(pieces[i]))
                .collect(Collectors.joining());
    }
}
