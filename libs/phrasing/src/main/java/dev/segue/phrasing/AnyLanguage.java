package dev.segue.phrasing;

import com.ibm.icu.text.PluralRules;
import com.ibm.icu.util.Currency;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Leaves words and digits as written, since a voice reads those in its own language, and writes out only dates and prices,
 * which it does not. It guesses from their shape alone which full stops end a sentence.
 */
final class AnyLanguage implements Language {
    /** An ordinal as in "3. Oktober", an initial, "z.B.", or a title such as "Dr." and "Mme.". */
    private static final Pattern SHORT_FORM =
            Pattern.compile("\\d{1,2}|\\p{L}(?:\\.\\p{L})*|\\p{Lu}[b-df-hj-np-tv-xz]{1,3}|Prof|Mme|Mlle|Sra|Dra|Sig");

    private static final Pattern MARKUP = Pattern.compile("[\\s*_`~|\\\\\\[\\]{}<>#^]+");
    private static final Pattern AUDIBLE = Pattern.compile("[\\p{L}\\p{N}\\p{Sc}%&+=°]");

    private static final Pattern ISO_DATE = Pattern.compile("([12]\\d{3})-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])");
    private static final Pattern PRICE = Pattern.compile("([$€£₹])(\\d[\\d.,]*)|(\\d[\\d.,]*)([$€£₹])");
    private static final Map<String, String> CURRENCIES = Map.of("$", "USD", "€", "EUR", "£", "GBP", "₹", "INR");

    private final Locale locale;

    AnyLanguage(Locale locale) {
        this.locale = locale;
    }

    @Override
    public boolean needsNext(Token token) {
        return token.dotted();
    }

    @Override
    public Reading read(Token previous, Token token, Token next) {
        String words = Addresses.host(token.core())
                .or(() -> locale.getLanguage().isEmpty()
                        ? Optional.empty()
                        : date(token.core()).or(() -> price(token.core())))
                .orElseGet(() -> MARKUP.matcher(token.core()).replaceAll(" ").strip());
        if (!AUDIBLE.matcher(words).find()) {
            return Reading.of("", token);
        }
        boolean goesOn = !next.core().isEmpty()
                && (Character.isLowerCase(next.core().charAt(0))
                        || SHORT_FORM.matcher(words).matches());
        if (token.dotted() && token.mark().equals(".") && goesOn) {
            return Reading.abbreviated(words + ".", token);
        }
        return token.startsWithDigit() ? Reading.leading(words, token) : Reading.of(words, token);
    }

    private Optional<String> date(String word) {
        Matcher date = ISO_DATE.matcher(word);
        if (!date.matches()
                || !YearMonth.parse(date.group(1) + "-" + date.group(2)).isValidDay(Integer.parseInt(date.group(3)))) {
            return Optional.empty();
        }
        return Optional.of(DateTimeFormatter.ofLocalizedDate(FormatStyle.LONG)
                .withLocale(locale)
                .format(LocalDate.parse(word)));
    }

    private Optional<String> price(String word) {
        Matcher price = PRICE.matcher(word);
        if (!price.matches()) {
            return Optional.empty();
        }
        boolean signFirst = price.group(1) != null;
        String amount = price.group(signFirst ? 2 : 3);
        String count =
                PluralRules.forLocale(locale).select(amount.matches("\\d{1,9}") ? Integer.parseInt(amount) : 2.5);
        return Optional.of(amount + " "
                + Currency.getInstance(CURRENCIES.get(price.group(signFirst ? 1 : 4)))
                        .getName(locale, Currency.PLURAL_LONG_NAME, count, null));
    }
}
