package dev.segue.phrasing;

import com.ibm.icu.lang.UScript;
import com.ibm.icu.text.Transliterator;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps from a voice the letters that it cannot read, which it would otherwise name one by one. */
final class Scripts {
    /** These two alphabets spell their sounds. Others leave out vowels, or sound different in each language that uses them. */
    private static final Set<Integer> ROMANISED = Set.of(UScript.CYRILLIC, UScript.GREEK);

    private static final class Romaniser {
        static final Transliterator RULES = Transliterator.getInstance(
                "Russian-Latin/BGN; Cyrillic-Latin; Greek-Latin/BGN; Latin-ASCII; [^[:L:][:space:]-] Remove");
    }

    private static final Pattern LETTERS = Pattern.compile("[\\p{L}&&[^\\p{IsLatin}]][\\p{L}\\p{M}&&[^\\p{IsLatin}]]*");

    /** Empty for a voice whose language is not known, which is given everything. */
    private final Set<Integer> own = new HashSet<>();

    Scripts(Locale locale) {
        int[] codes = locale.getLanguage().isEmpty() ? null : UScript.getCode(locale);
        if (codes != null) {
            Arrays.stream(codes).forEach(own::add);
            own.addAll(List.of(UScript.LATIN, UScript.COMMON));
        }
        if (own.contains(UScript.HAN)
                || own.contains(UScript.SIMPLIFIED_HAN)
                || own.contains(UScript.TRADITIONAL_HAN)) {
            own.add(UScript.HAN);
        }
    }

    String readable(String words) {
        return own.isEmpty()
                ? words
                : LETTERS.matcher(words)
                        .replaceAll(run -> Matcher.quoteReplacement(readableRun(run.group())))
                        .strip();
    }

    private String readableRun(String run) {
        int script = UScript.getScript(run.codePointAt(0));
        // One Greek letter is a symbol, and its name is how it is read.
        if (own.contains(script) || (script == UScript.GREEK && run.length() == 1)) {
            return run;
        }
        return ROMANISED.contains(script) ? Romaniser.RULES.transliterate(run) : " ";
    }
}
