package dev.segue.transcriber.backend.whisper;

import static dev.segue.transcriber.backend.whisper.Fixtures.LETTERS;
import static dev.segue.transcriber.backend.whisper.Fixtures.RATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.Excerpt;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecogniserTest {
    private static final Hints DETECT = new Hints(Optional.empty(), List.of(), false);
    private static final int FRENCH = LETTERS.languageToken("fr");

    private final List<Integer> windows = new ArrayList<>();
    private final List<Integer> fed = new ArrayList<>();
    private int steps;

    @ParameterizedTest
    @CsvSource({"2, 125", "12, 625", "30, 1500"})
    void theEncodersWorkFollowsTheClip(int lengthS, int positions) {
        assertThat(text(recognise(config(512, true), lengthS, DETECT, "Oui"))).isEqualTo("Oui");
        assertThat(windows).containsExactly(positions);
    }

    @Test
    void theLanguageIsDetectedInTheSamePass() {
        assertThat(recognise(config(512, true), 2, DETECT, "A").language()).isEqualTo("fr");
        assertThat(windows).hasSize(1);
        assertThat(fed)
                .containsExactly(
                        LETTERS.startOfTranscript, FRENCH, LETTERS.transcribe, LETTERS.noTimestamps, (int) 'A');
    }

    @Test
    void anEnglishOnlyModelGetsThePromptButNoLanguageOrTask() {
        recognise(config(512, false), 2, new Hints(Optional.of("en"), List.of(7), false), "A");
        assertThat(fed)
                .containsExactly(LETTERS.startOfPrompt, 7, LETTERS.startOfTranscript, LETTERS.noTimestamps, (int) 'A');
    }

    @Test
    void aSpeakersOwnRepetitionStands() {
        assertThat(text(recognise(config(512, true), 2, DETECT, "Why? Why? "))).isEqualTo("Why? Why? ");
    }

    /** The reciter is in doubt of each capital X. */
    @ParameterizedTest
    @CsvSource({"no wait,no wait,false", "no waXt,no waX,true", "nX wait,nX,true", "a b c d e f g,'a b c d ',false"})
    void aHastySearchStopsSoonOrAtItsFirstDoubt(String said, String written, boolean inDoubt) {
        Hints hasty = new Hints(Optional.of("en"), Optional.empty(), List.of(), List.of(), false, true, false, false);
        Hypothesis heard = recognise(config(512, true), 2, hasty, said);

        assertThat(text(heard)).isEqualTo(written);
        assertThat(heard.ending().equals(Optional.of(Hypothesis.Ending.IN_DOUBT)))
                .isEqualTo(inDoubt);
    }

    /** The letters' tokens go on from the opening's one step. */
    @ParameterizedTest
    @CsvSource({"'', 5", "ab, 3", "abcd, 1", "abcdef, 1", "abXd, 3", "X, 5"})
    void aDraftSavesAStepForEachTokenThatIsRightAndChangesNoWord(String draft, int stepsAfterTheLanguage) {
        Hints drafted = new Hints(
                Optional.empty(), Optional.empty(), List.of(), Fixtures.tokens(draft), false, false, false, false);

        assertThat(text(recognise(config(512, true), 2, drafted, "abcd"))).isEqualTo("abcd");
        assertThat(steps - 1).isEqualTo(stepsAfterTheLanguage);
        assertThat(fed).containsSequence(LETTERS.noTimestamps, (int) 'a', (int) 'b', (int) 'c', (int) 'd');
    }

    @ParameterizedTest
    @CsvSource({"'aX bc', true", "'ab Xc.', false", "'ab cX', false"})
    void onlyADoubtInTheLastWordMakesItUnlikely(String said, boolean likely) {
        Hypothesis heard = recognise(config(512, true), 2, new Hints(Optional.of("en"), List.of(), false), said);

        assertThat(heard.ending().orElseThrow().lastWordProb() > 0.5).isEqualTo(likely);
    }

    @Test
    void anEndlessLoopStopsWithinTheContextEvenAfterALongPrompt() {
        Hints prompted = new Hints(Optional.of("en"), Fixtures.tokens("p".repeat(223)), false);
        assertThat(recognise(config(512, true), 30, prompted, "la".repeat(500)).complete())
                .isFalse();
        assertThat(fed).hasSizeBetween(440, 448);
    }

    @ParameterizedTest
    @CsvSource({
        "abcdef, 0",
        "xaaa, 0",
        "xaaaa, 3",
        "ababab, 0",
        "abababab, 6",
        "xabcabc, 3",
        "xabcabcab, 5",
        "abcabcx, 0"
    })
    void surplusCountsOnlyALoopAtTheEnd(String letters, int surplus) {
        assertThat(Repetition.surplus(Fixtures.tokens(letters))).isEqualTo(surplus);
    }

    static WhisperConfig config(int width, boolean multilingual) {
        return new WhisperConfig(width, 80, 1, 1, 1, 1, 1500, 448, multilingual ? 51_865 : 51_864);
    }

    private static String text(Hypothesis hypothesis) {
        return LETTERS.decode(hypothesis.tokens());
    }

    private Hypothesis recognise(WhisperConfig config, int lengthS, Hints hints, String text) {
        Acoustics scripted = (_, positions, _) -> {
            windows.add(positions);
            return new Reciter(text);
        };
        return (Hypothesis) new Recogniser(scripted, config, LETTERS)
                .recognise(new Excerpt(0, new float[lengthS * RATE], true), hints, new RunControl());
    }

    /** Hears French, and spells out a fixed text. */
    private final class Reciter implements Acoustics.Decoder {
        private final String text;

        Reciter(String text) {
            this.text = text;
            fed.clear();
        }

        @Override
        public List<float[]> feedForEach(int[] tokens, int last) {
            steps++;
            return Arrays.stream(tokens).mapToObj(this::after).toList().subList(tokens.length - last, tokens.length);
        }

        @Override
        public void forget(int tokens) {
            fed.subList(fed.size() - tokens, fed.size()).clear();
        }

        private float[] after(int given) {
            fed.add(given);
            int next = fed.size() - 1 - fed.indexOf(LETTERS.noTimestamps);
            float[] logits = new float[LETTERS.firstTimestamp + 1501];
            if (fed.contains(LETTERS.noTimestamps)) {
                int token = next < text.length() ? text.charAt(next) : LETTERS.endOfText;
                logits[token] = token == 'X' ? 2 : 20;
            } else {
                logits[FRENCH] = 20;
            }
            return logits;
        }

        @Override
        public float[] glance(int token, int from, int to) {
            throw new AssertionError("Silence has no pauses to cut at.");
        }

        @Override
        public List<float[][]> attend(int[] tokens, int positions) {
            throw new AssertionError("Nobody asked for word times.");
        }

        @Override
        public void rewind() {
            fed.clear();
        }

        @Override
        public void close() {}
    }
}
