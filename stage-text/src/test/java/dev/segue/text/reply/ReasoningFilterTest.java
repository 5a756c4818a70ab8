package dev.segue.text.reply;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReasoningFilterTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ~<think>a < b <</think>~~Yes | Yes
            One~<think>hm</think> Two    | One~Two
            <think>cut off by the cap    | ''
            Write <think> to begin       | Write <think> to begin
            <thing>~<thi                 | <thing>~<thi
            """)
    void keepsOnlyTheAnswerWhereverItIsCut(String output, String answer) {
        String text = output.replace('~', '\n');
        for (int cut = 0; cut <= text.length(); cut++) {
            ReasoningFilter filter = ReasoningFilter.forRelayedChat();
            assertThat(filter.accept(text.substring(0, cut)) + filter.accept(text.substring(cut)) + filter.finish())
                    .isEqualTo(answer.replace('~', '\n'));
        }
    }

    @Test
    void aPromptMayOpenTheBlock() {
        assertThat(ReasoningFilter.forRelayedCompletion("Assistant: <think>\n").accept("hm</think>Yes"))
                .isEqualTo("Yes");
    }
}
