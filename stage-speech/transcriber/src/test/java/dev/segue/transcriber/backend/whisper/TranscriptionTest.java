package dev.segue.transcriber.backend.whisper;

import static dev.segue.transcriber.backend.whisper.Fixtures.LETTERS;
import static dev.segue.transcriber.backend.whisper.Fixtures.RATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.segue.media.AudioReader;
import dev.segue.media.Pcm16;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.Tape;
import dev.segue.v1.TranscriptSegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TranscriptionTest {
    private static final float[] QUESTION = Fixtures.samples("france-s16-16000.wav");
    private static final float[] STORY = Fixtures.samples("markers-70s-index-last.m4a");

    /** Enough tokens for a whole window of speech, none of them a repetition. */
    private static final String WORDS =
            IntStream.range(100, 140).mapToObj(Integer::toString).collect(Collectors.joining());

    private final List<Excerpt> excerpts = new ArrayList<>();
    private final List<Hints> hints = new ArrayList<>();

    @Test
    void aLongRecordingIsCutAtQuietPointsWithNothingLostOrHeardTwice() {
        List<TranscriptSegment> segments = transcribe(STORY, _ -> saying(" " + WORDS));
        assertThat(segments).map(TranscriptSegment::getText).containsExactly(WORDS, " " + WORDS, " " + WORDS);
        for (int i = 1; i < excerpts.size(); i++) {
            int cut = (int) excerpts.get(i).start();
            assertThat(excerpts.get(i - 1).end()).isEqualTo(cut);
            assertThat(peak(Arrays.copyOfRange(STORY, cut - RATE / 20, cut + RATE / 20)))
                    .isLessThan(peak(STORY) / 30);
        }
    }

    @Test
    void eachWindowIsToldTheLanguageSoFarAndNotHeldToIt() {
        transcribe(STORY, _ -> saying(WORDS));
        assertThat(hints).map(hint -> hint.soFar().orElse("?")).containsExactly("?", "fr", "fr");
        assertThat(hints).allMatch(hint -> hint.language().isEmpty());
    }

    @Test
    void quietNeverReachesTheModelAndSpeechAcrossAWindowsEdgeStaysWhole() {
        transcribe(Fixtures.join(new float[58 * RATE], QUESTION, new float[100 * RATE]), _ -> saying(" word"));
        assertThat(excerpts).singleElement().satisfies(excerpt -> {
            assertThat((double) excerpt.start() / RATE).isBetween(57.5, 58.0);
            assertThat((double) excerpt.end() / RATE).isBetween(60.1, 60.8);
        });
    }

    @Test
    void timesAreCountedFromTheRecordingsStartAndAnUnfinishedWindowIsResumed() {
        int zero = LETTERS.firstTimestamp;
        List<Integer> stopsEarly = new ArrayList<>(Fixtures.tokens(WORDS));
        stopsEarly.addFirst(zero + 15);
        stopsEarly.addAll(List.of(zero + 135, zero + 150));
        List<TranscriptSegment> segments = transcribe(
                Fixtures.join(new float[5 * RATE], QUESTION, new float[2 * RATE], QUESTION),
                _ -> excerpts.size() == 1 ? new Hypothesis(stopsEarly, true, "en", 0, 0) : saying(" B"));
        assertThat(segments).map(TranscriptSegment::getText).containsExactly(WORDS, " B");
        double excerptStartS = (double) excerpts.getFirst().start() / RATE;
        assertThat(excerptStartS).isBetween(4.6, 5.0);
        assertThat(segments.get(0).getStartS()).isCloseTo(excerptStartS + 0.3, within(1e-6));
        assertThat(segments.get(0).getEndS()).isCloseTo(excerptStartS + 2.7, within(1e-6));
        assertThat(segments.get(1).getStartS()).isBetween(8.9, 9.4);
    }

    @Test
    void aLoopingWindowIsHalvedAndAtLastKeepsItsWordsOnce() {
        List<TranscriptSegment> segments = transcribe(
                Fixtures.join(QUESTION, QUESTION, QUESTION, QUESTION),
                _ -> new Hypothesis(Fixtures.tokens(" so far far far far"), false, "en", 0, 0));
        assertThat(segments)
                .map(segment -> segment.getText().strip())
                .hasSizeGreaterThan(1)
                .containsOnly("so far");
        assertThat(segments.getLast().getEndS()).isGreaterThan(9.2);
    }

    @Test
    void inventedWordsAndBarePunctuationAreDropped() {
        assertThat(transcribe(QUESTION, _ -> new Hypothesis(Fixtures.tokens("you"), true, "en", -1.2, 0.9)))
                .isEmpty();
        assertThat(transcribe(QUESTION, _ -> saying(" ..."))).isEmpty();
    }

    private static Hypothesis saying(String text) {
        return new Hypothesis(Fixtures.tokens(text), true, "fr", 0, 0);
    }

    private List<TranscriptSegment> transcribe(float[] samples, Function<Excerpt, Hypothesis> model) {
        List<TranscriptSegment> segments = new ArrayList<>();
        Tape tape = new Tape(AudioReader.ofPcm(ByteBuffer.wrap(Pcm16.encode(samples)), RATE, RATE, 1000), 30 * RATE);
        new Transcription(
                        tape,
                        new Hints(Optional.empty(), List.of(), false),
                        LETTERS,
                        (excerpt, known) -> {
                            excerpts.add(excerpt);
                            hints.add(known);
                            return model.apply(excerpt);
                        },
                        found -> segments.add(found.getSegment()))
                .run(tape::peek);
        return segments;
    }

    private static float peak(float[] samples) {
        float peak = 0;
        for (float sample : samples) {
            peak = Math.max(peak, Math.abs(sample));
        }
        return peak;
    }
}
