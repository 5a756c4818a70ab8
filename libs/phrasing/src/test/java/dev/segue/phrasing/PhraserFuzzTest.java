package dev.segue.phrasing;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Any text gives well-formed phrases, however it is split. JAZZER_FUZZ=1 searches beyond the seeds. */
final class PhraserFuzzTest {
    /** What the rules look for, so that random bytes reach them. */
    private static final List<String> PIECES =
            List.of(("0|1|7|12|000|1999|99999999999999999999|٣|.|,|:|-|–|/|$|£|%|°|'|~|#|²"
                            + "| | | | | |\n|a|I|x|s|th|pm|p.m.|km|million|May|Jan.|Dr.|II|(|)|[|]|*|`|\"|<b>|www.|PIN|order|AB|+|\\\\frac|\\\\(|{|}|^|_|Ж|\uD83D|\uDE00|天|。")
                    .split("\\|"));

    static Stream<Arguments> seeds() {
        var random = new Random(2);
        return Stream.generate(() -> {
                    byte[] bytes = new byte[400];
                    random.nextBytes(bytes);
                    return Arguments.of((Object) bytes);
                })
                .limit(50);
    }

    @MethodSource("seeds")
    @FuzzTest
    void anyTextIsPhrased(byte[] bytes) {
        var pieced = new StringBuilder();
        for (byte choice : bytes) {
            pieced.append(PIECES.get(Byte.toUnsignedInt(choice) % PIECES.size()));
        }
        for (String text : List.of(pieced.toString(), new String(bytes, StandardCharsets.UTF_8))) {
            for (Locale locale : List.of(Locale.ENGLISH, Locale.GERMAN)) {
                List<Phrase> phrases = Phrases.of(text, locale, () -> 1);

                Phrases.assertWellFormed(phrases, text);
                assertThat(Phrases.of(text, locale, text::length)).isEqualTo(phrases);
            }
        }
    }
}
