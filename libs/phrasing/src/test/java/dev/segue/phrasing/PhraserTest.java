package dev.segue.phrasing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class PhraserTest {
    private static final String STORY = "The old lighthouse stood on a rock at the edge of the bay and watched the"
            + " boats come home every evening before the storms of winter. Its keeper, a quiet man, lit the lamp at"
            + " dusk. Nobody knew his name.";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            'Yes,'                     | 'Yes,'         | ''
            'Hello!'                   | Hello!         | ''
            'Paris. '                  | Paris.         | ''
            'Bread is made by '        | Bread is made  | by
            'The capital of France '   | The capital    | of France
            'There is a cat on '       | There is a cat | on
            'Ask Dr. J. Lee about '    | Ask Doctor J Lee | about
            """)
    void theFirstPhraseComesWithTheLastCharOf(String text, String first, String following) {
        var phraser = new Phraser();

        assertThat(phraser.accept(text.substring(0, text.length() - 1))).isEmpty();
        assertThat(phraser.accept(text.substring(text.length() - 1)))
                .singleElement()
                .satisfies(phrase -> {
                    assertThat(Phrases.spoken(phrase)).isEqualTo(first);
                    assertThat(String.join(" ", phrase.following())).isEqualTo(following);
                });
    }

    @Test
    void phrasesGrowIntoWholeSentences() {
        assertThat(Phrases.of(STORY))
                .extracting(Phrases::spoken)
                .containsExactly(
                        "The old lighthouse",
                        "stood on a rock",
                        "at the edge of the bay",
                        "and watched the boats come home every evening",
                        "before the storms of winter.",
                        "Its keeper, a quiet man, lit the lamp at dusk.",
                        "Nobody knew his name.");
    }

    @Test
    void contextStaysInsideTheSentence() {
        List<Phrase> phrases = Phrases.of(STORY);

        assertThat(phrases.get(1).preceding()).containsExactly("The", "old", "lighthouse");
        assertThat(phrases.get(1).following()).startsWith("at", "the");
        assertThat(phrases.get(4).following()).isEmpty();
        assertThat(phrases.get(5).preceding()).isEmpty();
    }

    @Test
    void eachWordKnowsItsPlace() {
        String text = "🎉 **Dr.** Lee paid $2.5 million.";

        assertThat(Phrases.of(text).stream().flatMap(phrase -> phrase.words().stream()))
                .extracting(word -> text.substring(word.start(), word.end()) + "=" + word.spoken())
                .containsExactly(
                        "**Dr.**=Doctor", "Lee=Lee", "paid=paid", "$2.5=two point five", "million.=million dollars.");
    }

    @Test
    void linesEndThoughtsUnlessTheyWereWrapped() {
        String text = "# Plan\r\nwe walk\r\nhome\r\n\r\n| a | b |\n|---|---|\n> so\n===\n2) Rest\n~~~\nx = 1\n~~~\nBye";

        assertThat(Phrases.spoken(Phrases.of(text))).isEqualTo("Plan. we walk home. a, b, so. two, Rest. Bye.");
    }

    @Test
    void otherLanguagesKeepTheirFigures() {
        List<Phrase> phrases = Phrases.of("Am 3. Oktober zahlt Dr. Roth **3,50 €**. Gut! 🎉", Locale.GERMAN, () -> 1);

        assertThat(Phrases.spoken(phrases)).isEqualTo("Am 3. Oktober zahlt Dr. Roth 3,50 €. Gut!");
        assertThat(phrases).extracting(Phrases::spoken).noneMatch(said -> said.endsWith("3.") || said.endsWith("Dr."));
    }

    @Test
    void textWithoutSpacesIsCutAtItsOwnPunctuation() {
        assertThat(Phrases.of("你好！今天天气很好。", Locale.CHINESE, () -> 1))
                .extracting(Phrases::spoken)
                .containsExactly("你好!", "今天天气很好.");
    }

    @Test
    void cutsDoNotDependOnTheDeltas() {
        List<String> pieces =
                List.of(("The| | | | |\n|\n\n|cat|Dr.|U.S.|3|.5|,|.|!|$|km|million|July|[|](|)|```|**|🎉|-|\""
                                + "|p.m.|1999|https://a.b/c|天|。|and|1.|:30|%")
                        .split("\\|"));
        var random = new Random(1);
        for (int trial = 0; trial < 500; trial++) {
            var text = new StringBuilder();
            random.ints(80, 0, pieces.size()).forEach(i -> text.append(pieces.get(i)));
            List<Phrase> whole = Phrases.of(text.toString(), Locale.ENGLISH, text::length);

            assertThat(Phrases.of(text.toString(), Locale.ENGLISH, () -> 1 + random.nextInt(9)))
                    .isEqualTo(whole);
            Phrases.assertWellFormed(whole, text.toString());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "7", "[a ", "(a ", "天", "𠀀", "Dr. ", "$7^", "a, "})
    void endlessTextIsSpokenAsItComesInBoundedPhrases(String piece) {
        String text = piece.repeat(100_000 / piece.length());
        List<Phrase> phrases = new Phraser(
                        new Diction(piece.chars().allMatch(c -> c < 128) ? Locale.ENGLISH : Locale.ROOT))
                .accept(text);

        Phrases.assertWellFormed(phrases, text);
        assertThat(phrases.getLast().words().getLast().end()).isGreaterThan(text.length() - 1000);
    }

    @Test
    void anEndlessAddressIsOneWord() {
        String text = "See https://example.com/" + "x".repeat(1_000_000) + ". Bye";

        assertThat(Phrases.spoken(Phrases.of(text))).isEqualTo("See example dot com. Bye.");
    }
}
