package dev.segue.phrasing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a support agent has to read back. Every text is fed a char at a time. */
final class ReadingTest {
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '\0', textBlock = """
Order AB-48217-XQ is late => Order A-B, four eight two one seven, X-Q is late.
Track 1Z999AA1 now => Track one, Z, nine nine nine, A-A, one now.
Your PIN is 7305. => Your PIN is seven three zero five.
The code is: **482913** => The code is: four eight two nine one three.
Your order number is 200. => Your order number is two zero zero.
Order #5521 and ticket no. 310 => Order five five two one and ticket number three one zero.
Order 48217 ships today => Order four eight two one seven ships today.
The Visa card ending in 1990 => The Visa card ending in one nine nine zero.
Use 4111 1111 1111 1234. => Use four one one one, one one one one, one one one one, one two three four.
Use 4000-0012-3456-7899 => Use four zero zero zero, zero zero one two, three four five six, seven eight nine nine.
Ring +44 20 7946 0958 => Ring plus four four, two zero, seven nine four six, zero nine five eight.
Ring 555.010.4477 or dial 911 => Ring five five five, zero one zero, four four seven seven or dial nine one one.
Account 123456789 => Account one two three four, five six seven eight nine.
It is in SW1A 2AB or K1A 0B1 => It is in S-W, one, A, two, A-B or K, one, A, zero, B, one.
Austin, TX 78701 => Austin, TX seven eight seven zero one.
Get version 3.10 or v2.15 => Get version three point ten or v two point fifteen.
Order 2500 chairs => Order two thousand five hundred chairs.
In 1999 5000 came => In nineteen ninety nine five thousand came.
            The order came in 2019 => The order came in twenty nineteen.
The lease ending in 2027 => The lease ending in twenty twenty seven.
Call at 10 with 1200 more => Call at ten with twelve hundred more.
Enter the code. 4500 came => Enter the code. four thousand five hundred came.
A 1500W heater and 2048MB => A one thousand five hundred watts heater and two thousand forty eight megabytes.
King Henry V saw act III => King Henry the fifth saw act three.
Super Bowl LVIII => Super Bowl fifty eight.
The book I read fits XL => The book I read fits XL.
So $E = mc^2$. Yes => So E equals M-C squared. Yes.
Take \\(\\frac{x + 1}{2\\pi}\\), then stop => Take X plus one over two pi, then stop.
It is $$\\sum_{i=1}^{n} i^3 \\leq 2^{n-1}$$ => It is the sum from I equals one to N I cubed is at most two to the power of N minus one.
Use $x \\text{ or more}$ => Use X or more.
It is $90^\\circ$ or \\sqrt{2} => It is ninety degrees or the square root of two.
Set $HOME to C:\\times\\new => Set HOME to C times new.
From Москва to Αθήνα by 東京 in π days => From Moskva to Athina by in π days.
He wrote مرحبا. => He wrote.
""")
    void inEnglish(String text, String spoken) {
        assertThat(read(text, new Diction(Locale.US))).isEqualTo(spoken);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
de | Am 2024-03-09 für €5,20 | Am 9. März 2024 für 5,20 Euro.
fr | Le 2024-07-14 pour 2€   | Le 14 juillet 2024 pour 2 euros.
de | Am 2023-02-30           | Am 2023-02-30.
ru | Москва и 東京           | Москва и.
ja | 東京 へ                 | 東京 へ.
zh | 北京 مرحبا              | 北京.
'' | 東京 for €5             | 東京 for €5.
""")
    void inOtherLanguages(String language, String text, String spoken) {
        assertThat(read(text, new Diction(Locale.forLanguageTag(language)))).isEqualTo(spoken);
    }

    @Test
    void theLexiconComesFirst() {
        Diction diction =
                new Diction(Locale.US, Map.of("Siobhán", "shiv-awn", "US", "you ess", "山田", "Yamada", "X5", "ex five"));

        assertThat(read("SIOBHA\u0301N told us: Siobhán’s X5, from 山田 in the **US**.", diction))
                .isEqualTo("shiv-awn told us: shiv-awn's ex five, from Yamada in the you ess.");
    }

    private static String read(String text, Diction diction) {
        return Phrases.spoken(Phrases.of(text, diction, () -> 1));
    }
}
