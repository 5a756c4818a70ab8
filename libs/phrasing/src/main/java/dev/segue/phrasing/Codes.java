package dev.segue.phrasing;

import dev.segue.phrasing.Language.Reading;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads English codes a character at a time: order numbers, PINs, postcodes, and telephone and card numbers. Some are known
 * by their shape, and the rest by the words before them, so it must be shown every word in turn.
 */
final class Codes {
    private enum Lead {
        NONE,
        /** A word such as "order", after which digits may also be a quantity. */
        WEAK,
        STRONG,
        /** A group of digits, which another may follow. */
        GROUP,
        /** The first half of a postcode. */
        DISTRICT
    }

    private static final Set<String> STRONG = setOf(
            "pin pins passcode password code zip zipcode postcode otp cvv cvc extension ext id sku iban ssn isbn imei");
    private static final Set<String> WEAK = setOf(
            "order account card invoice ticket booking reservation confirmation reference ref tracking serial policy case claim member phone telephone tel mobile fax call dial text flight");
    private static final Set<String> LABELS = setOf("number numbers no # digits");
    private static final Set<String> ENDS = setOf("ending ends starting starts beginning begins");
    private static final Set<String> FILLERS = setOf("is was are will be should now us me at on");

    private static final Pattern DIGITS = Pattern.compile("[#+]?\\d+");
    private static final Pattern MIXED = Pattern.compile("#?(?=.*[A-Z])(?=.*\\d)[A-Z\\d]+(?:[-/_][A-Z\\d]+)*");
    private static final Pattern GROUPED =
            Pattern.compile("#?(?=(?:\\D?\\d){9})(?:\\+?\\d+(?:-\\d+){2,}|\\d{5}-\\d{4}|\\d{3}\\.\\d{3}\\.\\d{4})");
    private static final Pattern LOOSELY_GROUPED = Pattern.compile("#?\\d+(?:-\\d+)+");
    private static final Pattern PLAINLY_A_CODE =
            Pattern.compile("(?![A-Z]+-?" + Figures.YEAR + "$)(?:.*\\d{4}.*|(?=.{6})\\D*\\d+(?:\\D+\\d+)+\\D*)");
    private static final Pattern AMOUNT = Pattern.compile("\\d+(?:-\\d+)?([A-Z]+)|\\d{4}-\\d\\d-\\d\\dT.*|\\d+X\\d+");
    private static final Pattern DISTRICT = Pattern.compile("[A-Z]{1,2}\\d[A-Z\\d]?");
    private static final Pattern SECTOR = Pattern.compile("\\d(?:(?![AP]M|[KMGT]B)[A-Z]{2}|[A-Z]\\d)");
    private static final Pattern RUN = Pattern.compile("[A-Z]+|\\d+");

    /** A longer run of letters is a word, as in "ORDER-1234". */
    private static final int MAX_SPELLED = 4;

    /** What a listener can write down at once. */
    private static final int MAX_GROUP = 6;

    private Lead lead = Lead.NONE;

    /** @param counts whether the next word is a unit or a plural, as after a quantity */
    Optional<Reading> read(Token previous, Token token, Token next, boolean counts) {
        String core = token.core();
        boolean district = DISTRICT.matcher(core).matches()
                && token.runsOn()
                && SECTOR.matcher(next.core()).matches();
        if (!district && !isCode(previous, token, next, counts)) {
            lead = token.mark().matches("[.!?;]") && !core.matches("(?i)no|ext|ref|tel")
                    ? Lead.NONE
                    : after(previous, core.toLowerCase(Locale.ROOT));
            return Optional.empty();
        }
        boolean goesOn = token.runsOn()
                && (district || (DIGITS.matcher(core).matches() && next.core().matches("\\d{2,}(?:-\\d+)*")));
        String sign = core.startsWith("+") ? "plus " : core.startsWith("#") && lead == Lead.NONE ? "number " : "";
        lead = !goesOn ? Lead.NONE : district ? Lead.DISTRICT : Lead.GROUP;
        return Optional.of(goesOn ? new Reading(sign + spell(core), ",", true) : Reading.of(sign + spell(core), token));
    }

    private boolean isCode(Token previous, Token token, Token next, boolean counts) {
        String core = token.core();
        if (MIXED.matcher(core).matches()) {
            return lead == Lead.DISTRICT
                    || (!isAmount(core)
                            && (lead != Lead.NONE
                                    || PLAINLY_A_CODE.matcher(core).matches()));
        }
        if (GROUPED.matcher(core).matches()
                || (LOOSELY_GROUPED.matcher(core).matches() && (lead == Lead.STRONG || lead == Lead.GROUP))) {
            return true;
        }
        if (!DIGITS.matcher(core).matches() || token.written().matches("\\(\\d{3}\\)")) {
            return false;
        }
        int length = core.replaceAll("\\D", "").length();
        boolean quantity = counts && (length < 5 || core.endsWith("00"));
        return switch (lead) {
            case GROUP -> true;
            case STRONG -> length >= 3 && !(quantity && core.endsWith("0"));
            case WEAK ->
                (length >= 4 && !quantity)
                        || (core.matches("#\\d{3,}|911|999|112") && !counts)
                        || opensGroups(token, next);
            case NONE, DISTRICT ->
                core.matches("#\\d{5,}|\\+\\d{8,}")
                        || opensGroups(token, next)
                        || (length == 5
                                && !counts
                                && previous.runsOn()
                                && previous.core().matches("[A-Z]{2}"));
        };
    }

    /** As in "+44 20", "020 7946", "555 123" and "4111 1111", but not a year and a count. */
    private static boolean opensGroups(Token token, Token next) {
        String both = token.core() + " " + next.core();
        return token.runsOn()
                && both.matches("\\+\\d{1,3} \\d[\\d-]+|0\\d+ \\d{2,}|\\d{3} (?!000)\\d{3,4}|\\d{4} \\d{4,6}")
                && !token.core().matches(Figures.YEAR);
    }

    private Lead after(Token previous, String word) {
        if (STRONG.contains(word)) {
            return Lead.STRONG;
        } else if (WEAK.contains(word)) {
            return Lead.WEAK;
        } else if (lead != Lead.WEAK && lead != Lead.STRONG) {
            return Lead.NONE;
        } else if (LABELS.contains(word) || ENDS.contains(word)) {
            return Lead.STRONG;
        }
        boolean fills =
                FILLERS.contains(word) || word.isEmpty() || (ENDS.contains(previous.core()) && word.matches("in|with"));
        return fills ? lead : Lead.NONE;
    }

    private static boolean isAmount(String core) {
        Matcher amount = AMOUNT.matcher(core);
        return amount.matches()
                && (amount.group(1) == null
                        || amount.group(1).matches("[KMBPSX]|ST|ND|RD|TH|[AP]M|AD|BCE?|CE")
                        || Units.name(amount.group(1), false).isPresent());
    }

    private static String spell(String code) {
        return RUN.matcher(code)
                .results()
                .map(MatchResult::group)
                .map(run -> {
                    if (!Figures.hasDigit(run)) {
                        return run.length() > MAX_SPELLED ? run : Abbreviations.letters(run);
                    }
                    return run.length() <= MAX_GROUP
                            ? Numbers.digits(run)
                            : Stream.of(run.split("(?<=\\G\\d{4})(?=\\d{2})"))
                                    .map(Numbers::digits)
                                    .collect(Collectors.joining(", "));
                })
                .collect(Collectors.joining(", "));
    }

    private static Set<String> setOf(String words) {
        return Set.of(words.split(" "));
    }
}
