package dev.segue.text.reply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.text.prompt.Reasoning;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is sent must not depend on where tokens happen to cut the text. */
class HeldTextTest {
    @ParameterizedTest
    @CsvSource({
        "one STOP two, STOP, 'one '",
        "aaab, aab, a",
        "ends with ST, STOP, ends with ST",
        "abcd, abcd|bc, a",
        "xabc, bc|abc, x",
        "plain, |zz, plain"
    })
    void noPartOfAStopStringIsSent(String text, String stops, String expected) {
        for (int size = 1; size <= text.length(); size++) {
            StopStrings filter = new StopStrings(List.of(stops.split("\\|")));
            assertThat(feed(text, size, filter::accept) + filter.flush()).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "' Paris', false, Paris",
        "'   indented', false, '  indented'",
        "' <think>hm</think>  Yes <think>', false, Yes <think>",
        "'hm </thin </think> Yes', true, Yes",
        "'<think>cut short', false, ''",
        "' <thin', false, <thin"
    })
    void reasoningAndTheTemplatesSpaceAreDropped(String text, boolean inReasoning, String expected) {
        for (int size = 1; size <= text.length(); size++) {
            ReasoningFilter filter = ReasoningFilter.forTokens(Reasoning.THINK_TAGS, true, inReasoning);
            assertThat(feed(text, size, filter::accept) + filter.finish()).isEqualTo(expected);
        }
    }

    @Test
    void onlyWholeCharactersAreSent() {
        Utf8Stream stream = new Utf8Stream();
        List<String> pieces = new ArrayList<>();
        for (byte each : "é😀".getBytes(UTF_8)) {
            pieces.add(stream.accept(new byte[] {each}));
        }

        assertThat(pieces).containsExactly("", "é", "", "", "", "😀");
        assertThat(stream.accept(new byte[] {(byte) 0xE4, 'a', (byte) 0x80, 'b'}))
                .isEqualTo("ab");
    }

    private static String feed(String text, int size, UnaryOperator<String> filter) {
        StringBuilder sent = new StringBuilder();
        for (int at = 0; at < text.length(); at += size) {
            sent.append(filter.apply(text.substring(at, Math.min(text.length(), at + size))));
        }
        return sent.toString();
    }
}
