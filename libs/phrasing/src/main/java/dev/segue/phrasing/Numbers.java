package dev.segue.phrasing;

import com.ibm.icu.text.RuleBasedNumberFormat;
import java.util.Locale;
import java.util.StringJoiner;

/** English names of numbers. */
final class Numbers {
    private static final RuleBasedNumberFormat SPELLOUT =
            new RuleBasedNumberFormat(Locale.ENGLISH, RuleBasedNumberFormat.SPELLOUT);

    /** Up to the trillions. */
    private static final int MAX_DIGITS = 15;

    private Numbers() {}

    /** Reads digits with optional commas and a point. Codes, such as 007, go a digit at a time. */
    static String decimal(String written) {
        int point = written.indexOf('.');
        String whole = (point < 0 ? written : written.substring(0, point)).replace(",", "");
        String fraction = point < 0 ? "" : " point " + digits(written.substring(point + 1));
        boolean code =
                whole.isEmpty() || whole.startsWith("0") || whole.length() > (written.contains(",") ? MAX_DIGITS : 9);
        return ((code ? digits(whole) : cardinal(Long.parseLong(whole))) + fraction).strip();
    }

    static String cardinal(long n) {
        return spell(n, "%spellout-numbering");
    }

    static String ordinal(long n) {
        return spell(n, "%spellout-ordinal");
    }

    static String year(int year) {
        if (year < 1000 || year % 1000 < 10) {
            return cardinal(year);
        }
        return cardinal(year / 100) + " " + (year % 100 == 0 ? "hundred" : pair(year % 100));
    }

    /** The last two digits of a year or a time: "oh five", "thirty". */
    static String pair(int n) {
        return (n < 10 ? "oh " : "") + cardinal(n);
    }

    static String fraction(int above, int below) {
        String part = switch (below) {
            case 2 -> above == 1 ? "half" : "halve";
            case 4 -> "quarter";
            default -> ordinal(below);
        };
        return cardinal(above) + " " + part + (above == 1 ? "" : "s");
    }

    static String plural(String words) {
        return words.endsWith("y") ? words.substring(0, words.length() - 1) + "ies" : words + "s";
    }

    static String digits(String written) {
        var words = new StringJoiner(" ");
        written.chars().filter(c -> c >= '0' && c <= '9').forEach(c -> words.add(cardinal(c - '0')));
        return words.toString();
    }

    private static synchronized String spell(long n, String rules) {
        return SPELLOUT.format(n, rules).replace('-', ' ');
    }
}
