package dev.segue.talker.phonemes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.models.ModelStore;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("models")
final class EspeakTest {
    private final Espeak espeak = Espeak.load(EspeakFiles.prepare(ModelStore.fromEnvironment()));

    @Test
    void clausesKeepTheirPunctuation() {
        assertThat(espeak.phonemes("en-us", "Yes, go! Why? So: no; go."))
                .isEqualTo("jˈɛs, ɡˈoʊ! wˈaɪ? sˈoʊ: nˈoʊ; ɡˈoʊ.");
        assertThat(espeak.phonemes("en-us", "go")).isEqualTo("ɡˈoʊ");
    }

    @Test
    void eachLanguageReadsNumbersItsOwnWay() {
        assertThat(espeak.phonemes("fr", "2")).contains("dˈø");
        assertThat(espeak.phonemes("en-us", "2")).isEqualTo("tˈuː");
        assertThatThrownBy(() -> espeak.phonemes("nowhere", "2")).hasMessageContaining("no language 'nowhere'");
    }

    @Test
    void controlCodesAreNeitherAnEndNorACommand() {
        assertThat(espeak.phonemes("en-us", "go\0on\u00019S")).isEqualTo(espeak.phonemes("en-us", "go on 9S"));
    }

    @Test
    void aStrayHyphenBeforeAnIndicLetterDoesNotCrashTheLibrary() {
        assertThat(espeak.phonemes("en-us", "?-ऽ")).isEqualTo(espeak.phonemes("en-us", "? ऽ"));
        assertThat(espeak.phonemes("ml", ".-eമ")).isEqualTo(espeak.phonemes("ml", ". eമ"));
        assertThat(espeak.phonemes("en-us", "-5 A-M")).startsWith("mˈaɪnəs").endsWith("ˈeɪˈɛm");
    }

    /** Or one listener's text would change another's speech, and replicas would disagree. */
    @ParameterizedTest
    @ValueSource(strings = {"en-us", "ru", "hi"})
    void noTextChangesHowTheNextIsRead(String language) {
        String probe = "read the lead";
        String expected = espeak.phonemes(language, probe);
        List<String> pieces =
                List.of("have|to|the|.|..|,| | |-|'|[[|]]|<a>|&|9|0|A|é|ж|天|한|क|ع|ა|🎉|\u0301|?|\"|(|½".split("\\|"));
        var random = new Random(1);
        for (int trial = 0; trial < 700; trial++) {
            var text = new StringBuilder();
            random.ints(1 + random.nextInt(20), 0, pieces.size()).forEach(i -> text.append(pieces.get(i)));
            espeak.phonemes(language, text.toString());

            assertThat(espeak.phonemes(language, probe)).as("after %s", text).isEqualTo(expected);
        }
    }
}
