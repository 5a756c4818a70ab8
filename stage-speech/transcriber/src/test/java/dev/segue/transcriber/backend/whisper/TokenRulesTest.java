package dev.segue.transcriber.backend.whisper;

import static dev.segue.transcriber.backend.whisper.Fixtures.LETTERS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TokenRulesTest {
    private static final int ZERO = LETTERS.firstTimestamp;
    private static final int WORD = 'a';

    @Test
    void withoutTimesOnlyTextAndTheEndMayCome() {
        assertThat(allowed(false, WORD))
                .contains(WORD)
                .doesNotContain((int) '[')
                .endsWith(LETTERS.endOfText);
        assertThat(allowed(false)).doesNotContain(LETTERS.endOfText);
    }

    @Test
    void aTimedTranscriptOpensWithinTheFirstSecond() {
        assertThat(allowed(true)).hasSize(51).startsWith(ZERO).endsWith(ZERO + 50);
    }

    @Test
    void textFollowsAStartAndAStartFollowsAnEnd() {
        assertThat(allowed(true, ZERO)).contains(WORD).allMatch(LETTERS::isText);
        assertThat(allowed(true, ZERO, WORD, ZERO + 90, ZERO + 90)).endsWith(LETTERS.endOfText);
        assertThat(allowed(true, ZERO, WORD, ZERO + 99)).containsExactly(LETTERS.endOfText, ZERO + 99, ZERO + 100);
    }

    @Test
    void anEndLiesAfterItsStartAndWithinTheAudio() {
        assertThat(allowed(true, ZERO + 98, WORD)).contains(WORD).endsWith(LETTERS.endOfText, ZERO + 99, ZERO + 100);
        assertThat(allowed(true, ZERO + 100, WORD)).contains(WORD).endsWith(LETTERS.endOfText);
    }

    @Test
    void timesThatShareTheProbabilityBeatALikelierWord() {
        float[] logits = new float[ZERO + 1501];
        logits[WORD] = 2;
        new TokenRules(LETTERS, true, 100).apply(logits, List.of(ZERO, WORD));
        assertThat(LogitMath.best(logits, 0, logits.length)).isEqualTo(ZERO + 1);
    }

    /** What may follow in two seconds of audio, when every time is unlikely. */
    private static List<Integer> allowed(boolean timestamps, Integer... written) {
        float[] logits = new float[ZERO + 1501];
        Arrays.fill(logits, ZERO, logits.length, -10);
        new TokenRules(LETTERS, timestamps, 100).apply(logits, List.of(written));
        return IntStream.range(0, logits.length)
                .filter(token -> Float.isFinite(logits[token]))
                .boxed()
                .toList();
    }
}
