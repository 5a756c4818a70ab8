package dev.segue.phrasing;

import static java.lang.Integer.parseInt;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Spells out the figures inside one English word: money, times, dates, ranges, fractions and plain numbers. The rules
 * run in order, the most particular first, and each replaces digits with words that no later rule matches.
 */
final class Figures {
    static final String NUMBER = "(?:\\d{1,3}(?:,\\d{3})+(?!\\d)|\\d+)(?:\\.\\d+)?|(?<![\\p{L}\\d.])\\.\\d+";
    static final String CURRENCY = "[$€£¥₹₩₽]";
    static final String YEAR = "(?:1\\d|20)\\d\\d";

    private static final String MERIDIEM = "([AaPp])\\.?[Mm]\\b";
    private static final String UNIT = "[\\p{L}°%¢$€£¥₹₩₽][\\p{L}/²³]*";
    private static final String ALONE_BEFORE = "(?<![\\d.,/:-])";
    private static final String ALONE_AFTER = "(?![\\d/:-]|[.,]\\d)";

    private record Rule(Pattern pattern, Function<MatchResult, String> words) {
        Rule(String regex, Function<MatchResult, String> words) {
            this(Pattern.compile(regex), words);
        }
    }

    private static final List<Rule> RULES = List.of(
            new Rule("(?:^|(?<=[=(]))[-−](?=" + CURRENCY + "?\\.?\\d)", _ -> "minus"),
            new Rule("^US(?=\\$)", _ -> ""),
            new Rule("(?<=\\d)(?=[¼½¾⅓⅔])", _ -> "and"),
            new Rule("^#(?=\\d)", _ -> "number"),
            new Rule("^[~≈]", _ -> "about"),
            new Rule("^(\\d{4})-(0[1-9]|1[0-2])-([0-3]\\d)(?!\\d)", m -> date(m.group(2), m.group(3), m.group(1))),
            new Rule("^(0?[1-9]|1[0-2])/([0-3]?\\d)/(\\d{4})$", m -> date(m.group(1), m.group(2), m.group(3))),
            new Rule("^([0-3]\\d)/(0?[1-9]|1[0-2])/(\\d{4})$", m -> date(m.group(2), m.group(1), m.group(3))),
            new Rule("(?:\\d{1,3}-)?(?:\\d{3}-)?(?<!\\d)\\d{3}-(?!\\d\\d00)\\d{4}(?!\\d)", Figures::telephone),
            new Rule("\\d+(?:\\.\\d+){2,}|(?<=^[vV])\\d+\\.\\d+", m -> version(m.group())),
            new Rule("^(" + YEAR + ")[-–](" + YEAR + "|\\d\\d)$", m -> year(m.group(1)) + " to " + year(m.group(2))),
            new Rule(
                    "(" + CURRENCY + ")(" + NUMBER + ")[-–]\\1?(" + NUMBER + ")([kKMB]\\b|bn\\b)?",
                    m -> Numbers.decimal(m.group(2)) + " to " + money(m.group(1), m.group(3), m.group(4))),
            new Rule("(?<=[\\d%]|\\d[ap]m)[-–](?=\\d)(?!.*[-–=]\\d)(?<![-–]\\d{1,9}[-–])", _ -> "to"),
            new Rule(
                    "(" + CURRENCY + ")(" + NUMBER + ")([kKmMBT]\\b|bn\\b)?(/(?=\\p{L}))?",
                    m -> money(m.group(1), m.group(2), m.group(3)) + (m.group(4) == null ? "" : " per")),
            new Rule(
                    "(?<![\\d:])([01]?\\d|2[0-4]):([0-5]\\d)(?![\\d:])(?:" + MERIDIEM + ")?",
                    m -> time(m.group(1), m.group(2), m.group(3) != null) + meridiem(m.group(3))),
            new Rule("(?<!\\d)(\\d\\d?)" + MERIDIEM, m -> Numbers.decimal(m.group(1)) + meridiem(m.group(2))),
            new Rule("(?<![\\d:])(\\d+):(?=\\d+$)", m -> Numbers.decimal(m.group(1)) + " to"),
            new Rule(
                    "(?<![\\d,])(\\d{1,9}|\\d{1,3}(?:,\\d{3}){1,3})(?i:st|nd|rd|th)\\b",
                    m -> Numbers.ordinal(Long.parseLong(m.group(1).replace(",", "")))),
            new Rule("(?<![\\d.,])((?:1\\d|20)\\d0|[2-9]0)'?s\\b", m -> Numbers.plural(year(m.group(1)))),
            new Rule(ALONE_BEFORE + "(\\d\\d?)/(\\d{1,3})" + ALONE_AFTER, Figures::fraction),
            new Rule("(\\d)'(\\d\\d?)$", m -> Numbers.decimal(m.group(1)) + " foot " + Numbers.decimal(m.group(2))),
            new Rule("(?<=\\d)[x*](?=\\d)", _ -> "times"),
            new Rule("(?<=\\d)x$", _ -> "times"),
            new Rule("(?<=\\p{L}-)" + YEAR + "$", m -> year(m.group())),
            new Rule("(?<![\\p{L}\\d.,])(" + NUMBER + ")(" + UNIT + ")(?![\\p{L}\\d])", Figures::quantity),
            new Rule(NUMBER, m -> Numbers.decimal(m.group())));

    private Figures() {}

    static String spell(String word) {
        String text = word;
        for (int i = 0; i < RULES.size() && hasDigit(text); i++) {
            Rule rule = RULES.get(i);
            text = rule.pattern()
                    .matcher(text)
                    .replaceAll(match -> (" " + rule.words().apply(match) + " ").replace("$", "\\$"));
        }
        return text;
    }

    static boolean hasDigit(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) >= '0' && text.charAt(i) <= '9') {
                return true;
            }
        }
        return false;
    }

    static String time(String hours, String minutes, boolean hasMeridiem) {
        int hour = parseInt(hours);
        int minute = parseInt(minutes);
        if (minute > 0) {
            return Numbers.cardinal(hour) + " " + Numbers.pair(minute);
        }
        return Numbers.cardinal(hour) + (hasMeridiem ? "" : hour > 12 || hour == 0 ? " hundred" : " o'clock");
    }

    static String currency(String symbol, boolean one) {
        return Units.name(symbol, one).orElseThrow();
    }

    private static String meridiem(@Nullable String letter) {
        return letter == null ? "" : " " + Abbreviations.letters(letter.toUpperCase(Locale.ROOT) + "M");
    }

    private static String money(String symbol, String amount, @Nullable String scale) {
        if (scale != null) {
            return Numbers.decimal(amount) + " " + scale(scale) + " " + currency(symbol, false);
        }
        int point = amount.indexOf('.');
        if (point < 0 || amount.length() - point != 3 || !"$€£".contains(symbol)) {
            return Numbers.decimal(amount) + " " + currency(symbol, amount.equals("1"));
        }
        String whole = point == 0 ? "0" : amount.substring(0, point);
        int cents = parseInt(amount.substring(point + 1));
        String large = Numbers.decimal(whole) + " " + currency(symbol, whole.equals("1"));
        String coin = symbol.equals("£") ? (cents == 1 ? "penny" : "pence") : currency("¢", cents == 1);
        String small = Numbers.cardinal(cents) + " " + coin;
        return cents == 0 ? large : whole.equals("0") ? small : large + " and " + small;
    }

    private static String scale(String letter) {
        return switch (letter) {
            case "k", "K" -> "thousand";
            case "m", "M" -> "million";
            case "T" -> "trillion";
            default -> "billion";
        };
    }

    private static String quantity(MatchResult m) {
        String unit = m.group(2);
        String fallback = unit.equals("k") || unit.equals("M") || unit.equals("bn") ? scale(unit) : unit;
        return Numbers.decimal(m.group(1)) + " "
                + Units.name(unit, m.group(1).equals("1")).orElse(fallback);
    }

    private static String fraction(MatchResult m) {
        int above = parseInt(m.group(1));
        int below = parseInt(m.group(2));
        if (above > 0 && above < below) {
            return Numbers.fraction(above, below);
        }
        boolean idiom = above == below || m.group().equals("24/7");
        return Numbers.cardinal(above) + (idiom ? " " : " over ") + Numbers.cardinal(below);
    }

    private static String date(String month, String day, String year) {
        return Abbreviations.MONTHS.get(parseInt(month) - 1) + " " + Numbers.ordinal(parseInt(day)) + ", " + year(year);
    }

    private static String year(String digits) {
        return Numbers.year(parseInt(digits));
    }

    private static String telephone(MatchResult m) {
        return String.join(
                ", ",
                List.of(m.group().split("-")).stream().map(Numbers::digits).toList());
    }

    static String version(String written) {
        return String.join(
                " point ",
                List.of(written.split("\\.")).stream().map(Numbers::decimal).toList());
    }
}
