package dev.segue.talker.backend.piper;

import static dev.segue.talker.Talkers.START;
import static dev.segue.talker.Talkers.phrase;
import static dev.segue.talker.Talkers.rms;
import static dev.segue.talker.Talkers.say;
import static dev.segue.talker.Talkers.shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.protobuf.ByteString;
import dev.segue.talker.Synthesiser;
import dev.segue.talker.Talkers.Heard;
import dev.segue.v1.Phrase;
import dev.segue.v1.WordSpan;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the default voice's speech is like. */
@Tag("models")
final class SpeechTest {
    private static final String SENTENCE = "The boats come home before the storm, and nobody knows why.";
    private static final int MS = Synthesiser.RATE_HZ / 1000;

    @Test
    void aPhraseIsAsLongAsItsPlanAndStartsWithASmallWindow() {
        Heard heard = say(phrase(0, SENTENCE));

        assertThat(heard.samples()).hasSize((int) heard.plan().getFrames());
        assertThat(heard.plan().getFrames()).isBetween(2500L * MS, 4500L * MS);
        assertThat(heard.windows()).noneMatch(ByteString::isEmpty);
        assertThat(heard.windows().getFirst().size() / 2).isLessThan(350 * MS);
    }

    @Test
    void speechIsAboutAsLoudAsPipersAndNeverClips() {
        float[] samples = say(phrase(0, SENTENCE)).samples();

        assertThat(rms(samples, 0, samples.length)).isBetween(0.1, 0.16);
        assertThat(IntStream.range(0, samples.length)).allMatch(i -> Math.abs(samples[i]) < 0.99);
    }

    @Test
    void onlyTheSilenceBeforeTheFirstWordIsDropped() {
        List<String> openings = List.of("Paris.", "Bread.", "A cat.", "Yes.");

        assertThat(openings).allMatch(words -> silenceMs(phrase(0, words)) < 15);
        assertThat(openings).anyMatch(words -> silenceMs(phrase(1, words)) >= 15);
    }

    @Test
    void eachWordHasASpanOfItsOwnSound() {
        List<String> words = List.of("Most", "of", "the", "3D", "—", "films,", "nineteen ninety nine", "too.");
        Heard heard = say(Phrase.newBuilder().addAllWords(words));
        List<WordSpan> spans = heard.plan().getWordsList();

        assertThat(spans).hasSameSizeAs(words);
        long end = 0;
        for (int i = 0; i < spans.size(); i++) {
            WordSpan span = spans.get(i);
            assertThat(span.getStartFrame()).isGreaterThanOrEqualTo(end);
            end = span.getEndFrame();
            if (words.get(i).equals("—")) {
                assertThat(span.getStartFrame()).isEqualTo(end);
            } else {
                assertThat(rms(heard.samples(), span.getStartFrame(), end)).isGreaterThan(0.02);
            }
        }
        assertThat(spans.get(6).getEndFrame() - spans.get(6).getStartFrame()).isBetween(700L * MS, 1600L * MS);
        assertThat(rms(heard.samples(), end + 50 * MS, heard.plan().getFrames()))
                .isLessThan(0.02);
    }

    @Test
    void aCutInsideASentenceAddsNoPauseAndNoClick() {
        List<Heard> parts = say(
                shared(),
                START,
                phrase(0, "We are all").addFollowing("learning"),
                phrase(1, "learning a lot.").addAllPreceding(List.of("We", "are", "all")));
        float[] first = parts.get(0).samples();
        float[] second = parts.get(1).samples();

        assertThat(rms(first, first.length - 25 * MS, first.length)).isGreaterThan(0.03);
        assertThat(rms(second, 0, 25 * MS)).isGreaterThan(0.03);
        assertThat(Math.abs(first[first.length - 1] - second[0])).isLessThan(0.005f);
        assertThat((long) first.length + second.length)
                .isCloseTo(say(phrase(0, "We are all learning a lot.")).plan().getFrames(), withinPercentage(15));
    }

    @Test
    void aSentenceEndsInAPause() {
        float[] samples = say(phrase(1, SENTENCE)).samples();

        assertThat(rms(samples, samples.length - 180 * MS, samples.length)).isLessThan(0.005);
    }

    @ParameterizedTest
    @ValueSource(floats = {0.5f, 2, 4})
    void speedScalesTheLength(float speed) {
        long usual = say(phrase(1, "Good morning to you.")).plan().getFrames();
        Heard heard = say(shared(), START.toBuilder().setSpeed(speed).build(), phrase(1, "Good morning to you."))
                .getFirst();

        assertThat((double) heard.samples().length).isCloseTo(usual / speed, withinPercentage(3));
    }

    @Test
    void theSeedAndTheIndexDecideTheNoise() {
        ByteString pcm = say(phrase(1, "Hello.")).pcm();

        assertThat(say(phrase(1, "Hello.")).pcm()).isEqualTo(pcm);
        assertThat(say(phrase(2, "Hello.")).pcm()).isNotEqualTo(pcm);
        assertThat(say(shared(), START.toBuilder().setSeed(8).build(), phrase(1, "Hello."))
                        .getFirst()
                        .pcm())
                .isNotEqualTo(pcm);
    }

    @Test
    void aPhraseWithNoSoundHasAnEmptyPlan() {
        Heard heard = say(phrase(0, "... \0"));

        assertThat(heard.plan().getFrames()).isZero();
        assertThat(heard.plan().getWordsCount()).isEqualTo(2);
        assertThat(heard.windows()).isEmpty();
    }

    @Test
    void aVeryLongWordIsSpokenWhole() {
        Heard heard = say(shared(), START.toBuilder().setSpeed(4).build(), phrase(0, "7".repeat(50) + " done."))
                .getFirst();

        assertThat(heard.samples()).hasSize((int) heard.plan().getFrames());
        assertThat(heard.plan().getWords(1).getStartFrame()).isGreaterThan(50L * 70 * MS);
    }

    /** At a slow speed, since this voice hardly waits at its own. */
    private static int silenceMs(Phrase.Builder phrase) {
        float[] samples = say(shared(), START.toBuilder().setSpeed(0.3f).build(), phrase)
                .getFirst()
                .samples();
        return IntStream.range(0, samples.length)
                        .filter(i -> Math.abs(samples[i]) > 0.008)
                        .findFirst()
                        .orElseThrow()
                / MS;
    }
}
