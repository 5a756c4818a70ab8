package dev.segue.phrasing;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads English aloud. The rules here are those that depend on a word's neighbours. */
final class English implements Language {
    private static final Pattern MONEY = Pattern.compile("(?:US)?(" + Figures.CURRENCY + ")(" + Figures.NUMBER + ")");
    private static final Pattern TIME = Pattern.compile("(\\d\\d?):([0-5]\\d)");
    private static final Pattern YEAR = Pattern.compile(Figures.YEAR);
    private static final Pattern DAY = Pattern.compile("[1-9]|[12]\\d|3[01]");
    private static final Pattern LIST_NUMBER = Pattern.compile("\\d\\d?");
    private static final Pattern AREA_CODE = Pattern.compile("\\(\\d{3}\\)");
    private static final Pattern FRACTION = Pattern.compile("[1-7]/[2-8]");
    private static final Pattern PLURAL_NOUN = Pattern.compile("\\p{Ll}{2,}[^aisu]s|people|men|women|children|feet");

    /** A voice names the letters of a word that has no vowel, so these become the nearest hums that it can say. */
    private static final Pattern ASSENTING_HUM = Pattern.compile("[Mm]m*-?h+m+");

    private static final Pattern HUM = Pattern.compile("[Hh]m+|Mm+|mmm+");

    private static final Set<String> SCALES = Set.of("thousand", "million", "billion", "trillion");
    private static final Set<String> BEFORE_YEAR = Set.of("in", "since", "until", "year", "during", "circa");
    private static final Set<String> BEFORE_NUMERAL = Set.of(
            "war part chapter act scene volume book phase stage type class article section title appendix grade level tier episode bowl"
                    .split(" "));
    private static final Set<String> RULERS =
            Set.of("King Queen Pope Emperor Empress Tsar Czar Kaiser Sultan Pharaoh".split(" "));
    private static final Pattern VERSION = Pattern.compile("\\d+\\.[1-9]\\d");
    /** From 1 to 99. Larger ones are more often words, such as "MIX" and "DC". */
    private static final List<String> NUMERALS = Stream.of(",X,XX,XXX,XL,L,LX,LXX,LXXX,XC".split(","))
            .flatMap(tens ->
                    Stream.of(",I,II,III,IV,V,VI,VII,VIII,IX".split(",")).map(units -> tens + units))
            .skip(1)
            .toList();

    /** No ruler has had a higher one. */
    private static final int MAX_REGNAL = 23;

    private final Codes codes = new Codes();
    private final Formulae formulae = new Formulae();
    private Token beforePrevious = Token.NONE;

    @Override
    public boolean needsNext(Token token) {
        if (Figures.hasDigit(token.core())) {
            return token.runsOn()
                    || AREA_CODE.matcher(token.written()).matches()
                    || isListNumber(token)
                    || token.core().endsWith(".m");
        }
        return isOperator(token) || isInches(token) || Abbreviations.needsNext(token);
    }

    @Override
    public Reading read(Token previous, Token token, Token next) {
        boolean afterRuler = RULERS.contains(beforePrevious.core());
        beforePrevious = previous;
        boolean counts = isUnit(next) || PLURAL_NOUN.matcher(next.core()).matches();
        return formulae.read(token)
                .or(() -> codes.read(previous, token, next, counts && token.runsOn()))
                .orElseGet(() -> plain(previous, token, next, afterRuler));
    }

    private static Reading plain(Token previous, Token token, Token next, boolean afterRuler) {
        String core = token.core();
        Optional<String> host = Addresses.host(core);
        if (host.isPresent()) {
            return Reading.of(spell(host.get()), token);
        } else if (Figures.hasDigit(core)) {
            return figure(previous, token, next);
        } else if (isOperator(token) && endsInDigit(previous) && next.startsWithDigit()) {
            return new Reading(operator(previous, token, next), "", true);
        } else if (token.written().equals("-")) {
            return new Reading("", ",", false);
        }
        return afterFigure(previous, token, next)
                .or(() -> numeral(previous, token, afterRuler))
                .or(() -> Abbreviations.read(previous, token, next))
                .orElseGet(() -> word(token, next));
    }

    private static Reading word(Token token, Token next) {
        String core = token.core();
        String words = switch (core) {
            case "w/" -> "with";
            case "w/o" -> "without";
            case String _ when ASSENTING_HUM.matcher(core).matches() -> "uh-huh";
            case String _ when HUM.matcher(core).matches() -> "hmm";
            default -> core.chars().allMatch(Character::isLetter) ? core : Symbols.spell(core);
        };
        boolean opensDate = next.startsWithDigit() && Abbreviations.month(core).isPresent();
        return opensDate ? Reading.leading(words, token) : Reading.of(words, token);
    }

    private static Reading figure(Token previous, Token token, Token next) {
        String core = token.core();
        if (isListNumber(token) && !next.core().isEmpty() && !next.startsWithDigit()) {
            return new Reading(Numbers.decimal(core), ",", true);
        }
        if (AREA_CODE.matcher(token.written()).matches() && next.core().length() == "123-4567".length()) {
            return new Reading(Numbers.digits(core), ",", true);
        }
        Matcher money = MONEY.matcher(core);
        if (money.matches() && SCALES.contains(next.core())) {
            return Reading.leading(Numbers.decimal(money.group(2)), token);
        }
        Matcher time = TIME.matcher(core);
        if (time.matches() && Abbreviations.isMeridiem(next)) {
            return Reading.leading(Figures.time(time.group(1), time.group(2), true), token);
        }
        boolean afterMonth = Abbreviations.month(previous.core())
                .filter(month -> previous.runsOn() || (previous.dotted() && !month.equals(previous.core())))
                .isPresent();
        boolean beforeMonth = Abbreviations.month(next.core()).isPresent();
        boolean beforeUnit = isUnit(next);
        if (VERSION.matcher(core).matches() && previous.core().matches("(?i)version|release|v|section|chapter")) {
            return Reading.of(Figures.version(core), token);
        }
        if (DAY.matcher(core).matches() && (afterMonth || beforeMonth) && !beforeUnit) {
            String day = Numbers.ordinal(Integer.parseInt(core));
            return afterMonth ? Reading.of(day, token) : Reading.leading(day + " of", token);
        }
        boolean counts = PLURAL_NOUN.matcher(next.core()).matches()
                && !afterMonth
                && !BEFORE_YEAR.contains(previous.core().toLowerCase(Locale.ROOT));
        if (YEAR.matcher(core).matches() && !beforeUnit && !counts) {
            return Reading.of(Numbers.year(Integer.parseInt(core)), token);
        }
        if (FRACTION.matcher(core).matches() && endsInDigit(previous)) {
            return Reading.leading("and " + spell(core).replace("one ", "a "), token);
        }
        if (core.endsWith(".m")) {
            return Abbreviations.ending(spell(core), token, next.capitalised());
        }
        boolean bound = beforeUnit
                || counts
                || Abbreviations.isMeridiem(next)
                || FRACTION.matcher(next.core()).matches();
        return bound ? Reading.leading(spell(core), token) : Reading.of(spell(core), token);
    }

    /** A unit, or the "million" of "$2 million", after which the currency is said. */
    private static Optional<Reading> afterFigure(Token previous, Token token, Token next) {
        Matcher money = MONEY.matcher(previous.core());
        if (money.matches() && previous.runsOn() && SCALES.contains(token.core())) {
            return Optional.of(Reading.of(token.core() + " " + Figures.currency(money.group(1), false), token));
        }
        boolean afterAmount = endsInDigit(previous)
                || (previous.runsOn() && SCALES.contains(previous.core()))
                || Set.of("sq", "fl", "square", "cubic").contains(previous.core());
        if (!afterAmount) {
            return Optional.empty();
        }
        boolean one =
                previous.core().equals("1") || FRACTION.matcher(previous.core()).matches();
        boolean goesOn =
                !next.core().isEmpty() && Character.isLowerCase(next.core().charAt(0));
        if (isInches(token)) {
            return Optional.of(Abbreviations.ending(one ? "inch" : "inches", token, !goesOn));
        }
        return Units.name(token.core(), one).map(name -> Abbreviations.ending(name, token, !goesOn));
    }

    /** "World War II" and "Henry VIII". A lone I, V or X after a name is more often a word or a letter. */
    private static Optional<Reading> numeral(Token previous, Token token, boolean afterRuler) {
        int value = NUMERALS.indexOf(token.core()) + 1;
        boolean oneLetter = token.core().length() == 1;
        if (value == 0 || !previous.runsOn() || token.core().equals("L")) {
            return Optional.empty();
        } else if (BEFORE_NUMERAL.contains(previous.core().toLowerCase(Locale.ROOT))) {
            // "The book I read" has no numeral.
            return token.core().equals("I") && !previous.capitalised()
                    ? Optional.empty()
                    : Optional.of(Reading.of(Numbers.cardinal(value), token));
        }
        return !previous.capitalised()
                        || value > MAX_REGNAL
                        || (oneLetter && !afterRuler)
                        || Set.of("The", "An").contains(previous.core())
                ? Optional.empty()
                : Optional.of(Reading.of("the " + Numbers.ordinal(value), token));
    }

    private static boolean isUnit(Token token) {
        return Units.name(token.core(), false).isPresent() || SCALES.contains(token.core());
    }

    /** Without its dot, "in" is a word even after a number. */
    private static boolean isInches(Token token) {
        return token.dotted() && token.core().equals("in");
    }

    private static boolean isOperator(Token token) {
        return token.written().length() == 1 && "*x/-–".contains(token.written());
    }

    private static String operator(Token previous, Token token, Token next) {
        return switch (token.written()) {
            case "*", "x" -> "times";
            case "/" -> "divided by";
            case "-" -> rises(previous.core(), next.core()) ? "to" : "minus";
            default -> "to";
        };
    }

    /** "10 - 15" is most likely a range, and "15 - 10" a sum. */
    private static boolean rises(String from, String to) {
        return from.length() == to.length() ? from.compareTo(to) < 0 : from.length() < to.length();
    }

    private static boolean isListNumber(Token token) {
        return token.opensLine()
                && (token.dotted() || token.written().endsWith(")"))
                && LIST_NUMBER.matcher(token.core()).matches();
    }

    private static boolean endsInDigit(Token token) {
        String core = token.core();
        return token.runsOn() && !core.isEmpty() && Character.isDigit(core.charAt(core.length() - 1));
    }

    private static String spell(String word) {
        return Symbols.spell(Figures.spell(word));
    }
}
