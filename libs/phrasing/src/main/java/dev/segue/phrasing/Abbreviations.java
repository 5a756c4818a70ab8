package dev.segue.phrasing;

import dev.segue.phrasing.Language.Reading;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** English short forms, and whether the dot after one also ends the sentence. */
final class Abbreviations {
    static final List<String> MONTHS =
            List.of("January February March April May June July August September October November December".split(" "));

    /** These lead into something, so they never end a sentence. */
    private static final Map<String, String> LEADING = table("""
            Mr=Mister; Mrs=Missus; Ms=Miz; Prof=Professor; Mt=Mount; Capt=Captain; Lt=Lieutenant; Sgt=Sergeant
            vs=versus; e.g=for example; E.g=For example; i.e=that is; I.e=That is; approx=approximately; cf=compare""");

    /** The same, but ordinary words or letters unless they have their dot. */
    private static final Map<String, String> LEADING_IF_DOTTED = table("""
            Gen=General; Col=Colonel; Gov=Governor; Sen=Senator; Rep=Representative; Rev=Reverend; Pres=President
            Hon=Honorable; Fr=Father; Ft=Fort; v=versus; sq=square; fl=fluid; incl=including; esp=especially""");

    private static final Map<String, String> BEFORE_NUMBER = table("""
            No=Number; no=number; Fig=Figure; fig=figure; Vol=Volume; vol=volume; Ch=Chapter; ch=chapter; p=page
            pp=pages; Eq=Equation; Sec=Section; Art=Article; ca=circa; c=circa; est=established; ext=extension""");

    /** These may end a sentence, and are short forms only with their dot. */
    private static final Map<String, String> TRAILING = table("""
            Jr=Junior; Sr=Senior; Inc=Incorporated; Ltd=Limited; Corp=Corporation; Co=Company; Bros=Brothers
            Ave=Avenue; Blvd=Boulevard; Rd=Road; Dept=Department; dept=department; Univ=University; al=al
            Ph.D=P-H-D; misc=miscellaneous; Mon=Monday; Tue=Tuesday; Tues=Tuesday; Wed=Wednesday; Thu=Thursday
            Thurs=Thursday; Fri=Friday""");

    /** After "U.S." or "vitamin C.", a capital starts a sentence only if its word is one of these. */
    private static final Set<String> SENTENCE_OPENERS = Set.of(("A An The This That These Those There It Its It's I I'm"
                    + " He She We They You His Her Our Their My Your But And So Then However If When While What Which"
                    + " Who Why How Where In On At For As After Before Many Most Some Each Both Please Do Is Are Now")
            .split(" "));

    private static final Pattern DOTTED_LETTERS = Pattern.compile("\\p{L}(?:\\.\\p{L})+");
    private static final Pattern MERIDIEM = Pattern.compile("[AaPp]\\.?[Mm]");
    private static final Pattern AFTER_TIME = Pattern.compile("\\p{Lu}{2,}|\\p{L}+day|Eastern|Central|Pacific");

    private Abbreviations() {}

    static boolean needsNext(Token token) {
        String core = token.core();
        boolean known = BEFORE_NUMBER.containsKey(core)
                || TRAILING.containsKey(core)
                || core.equals("etc")
                || core.length() == 1
                || core.contains(".")
                || Units.name(core, false).isPresent();
        return (token.dotted() && known)
                || core.equals("Dr")
                || core.equals("St")
                || month(core).isPresent();
    }

    static Optional<Reading> read(Token previous, Token token, Token next) {
        String core = token.core();
        String leading = LEADING.getOrDefault(core, token.dotted() ? LEADING_IF_DOTTED.get(core) : null);
        if (leading == null && token.dotted() && next.startsWithDigit()) {
            leading = BEFORE_NUMBER.get(core);
        }
        if (leading != null) {
            return Optional.of(Reading.abbreviated(leading, token));
        }
        if (core.equals("Dr") || core.equals("St")) {
            return Optional.of(titleOrRoad(previous, token, next));
        }
        if (core.equals("etc")) {
            return Optional.of(ending("et cetera", token, next.capitalised()));
        }
        if (isMeridiem(token) && previous.startsWithDigit()) {
            boolean ends =
                    next.capitalised() && !AFTER_TIME.matcher(next.core()).matches();
            return Optional.of(ending(letters(core), token, ends || !core.contains(".")));
        }
        Optional<String> month = month(core);
        if (month.isPresent() && !month.get().equals(core) && (next.startsWithDigit() || previous.startsWithDigit())) {
            return Optional.of(ending(month.get(), token, next.capitalised()));
        }
        String trailing = token.dotted() ? TRAILING.get(core) : null;
        boolean initial = token.dotted() && core.length() == 1 && token.capitalised();
        if (trailing != null || initial || DOTTED_LETTERS.matcher(core).matches()) {
            boolean ends = opensSentence(next) || (core.equals("I") && !previous.capitalised() && !next.dotted());
            return Optional.of(ending(trailing == null ? letters(core) : trailing, token, ends));
        }
        return Optional.empty();
    }

    /** The month that a word names, in full or in short. */
    static Optional<String> month(String word) {
        for (String month : MONTHS) {
            if (month.equals(word) || ((word.length() == 3 || word.equals("Sept")) && month.startsWith(word))) {
                return Optional.of(month);
            }
        }
        return Optional.empty();
    }

    static boolean isMeridiem(Token token) {
        return MERIDIEM.matcher(token.core()).matches();
    }

    /** Hyphens make espeak-ng name each letter, where it would read "A" or "AM" as a word. */
    static String letters(String word) {
        return String.join("-", word.replace(".", "").toUpperCase(Locale.ROOT).split(""));
    }

    /** Keeps the word's dot as a full stop only if the sentence ends there. */
    static Reading ending(String words, Token token, boolean endsSentence) {
        return endsSentence || !token.dotted() ? Reading.of(words, token) : Reading.abbreviated(words, token);
    }

    private static Reading titleOrRoad(Token previous, Token token, Token next) {
        boolean doctor = token.core().equals("Dr");
        boolean beforeName =
                next.capitalised() && !opensSentence(next) && !token.mark().equals(",");
        boolean afterName = previous.runsOn() && (previous.capitalised() || previous.startsWithDigit());
        return afterName && !beforeName
                ? ending(doctor ? "Drive" : "Street", token, next.capitalised())
                : Reading.abbreviated(doctor ? "Doctor" : "Saint", token);
    }

    private static boolean opensSentence(Token token) {
        return SENTENCE_OPENERS.contains(token.core())
                && !(token.dotted() && token.core().length() == 1);
    }

    static Map<String, String> table(String entries) {
        var table = new HashMap<String, String>();
        for (String entry : entries.split("; |\n", -1)) {
            String[] sides = entry.split("=", 2);
            table.put(sides[0], sides[1]);
        }
        return Map.copyOf(table);
    }
}
