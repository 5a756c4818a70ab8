package dev.segue.transcriber.backend.whisper;

import static dev.segue.transcriber.backend.whisper.Fixtures.RATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import com.google.protobuf.ByteString;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.HarnessCall;
import dev.segue.harness.StageHarness;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.media.AudioFormat;
import dev.segue.media.Pcm16;
import dev.segue.media.Resampler;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.Progress;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import dev.segue.v1.Pcm;
import dev.segue.v1.Recording;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;
import dev.segue.v1.TranscribeStart;
import dev.segue.v1.TranscriptSegment;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("models")
class WhisperStageTest {
    private static final String MODEL = "openai/whisper-base";
    private static final String QUESTION = "what is the capital of france";
    private static final String STORY = "markers-70s-index-last.m4a";
    private static final int MAX_INPUT_BYTES = 1 << 20;

    private static Stage<TranscribeRequest, TranscribeResponse> stage;
    private static StageHarness<TranscribeRequest, TranscribeResponse> harness;

    @BeforeAll
    static void start() {
        WhisperBackend backend = new WhisperBackend(ModelSpec.of(MODEL), "cpu");
        StageContext context = StageContext.of(StagePlan.unbudgeted(0, backend, 2)
                .withLimits(new Limits(4, 4, 64 << 20, MAX_INPUT_BYTES, 1000, 80, 1, 1, 1, 600)));
        stage = new WhisperFactory(backend, ModelStore.fromEnvironment()).load(context);
        harness = new StageHarness<>(context, stage);
    }

    @AfterAll
    static void stop() {
        harness.close();
    }

    @Test
    void writesTheTokensThatTransformersDoesInOneShortWindow() {
        long before = windows();
        List<TranscribeResponse> responses =
                open(file("france-s16-16000.wav"), false).rest();
        assertThat(responses).hasSize(2);
        assertThat(responses.get(0).getDecoded().getDurationS()).isCloseTo(2.363, within(0.01));
        assertThat(responses.get(1).getSegment().getLanguage()).isEqualTo("en");
        TranscriptSegment segment = responses.get(1).getSegment().getSegment();
        assertThat(segment.getText()).isEqualTo("What is the capital of France?");
        assertThat(segment.getTokenIdsList().stream().mapToInt(id -> id).toArray())
                .isEqualTo(Fixtures.ints(Fixtures.REFERENCE.get("transcript")));
        assertThat(windows() - before).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"france-quiet.wav", "france-u8-8000.wav", "france-browser.webm", "france-mp4-named.webm"})
    void hearsOrdinaryFiles(String name) {
        assertThat(words(open(file(name), false))).isEqualTo(QUESTION);
    }

    @Test
    void hearsStereoWithOneChannelInverted() {
        assertThat(words(open(file("france-inverted.flac"), false))).isEqualTo(QUESTION);
    }

    @ParameterizedTest
    @CsvSource({"france.flac, 2, " + QUESTION, "france.flac, 6, " + QUESTION, "stop.wav, 5, stop"})
    void aPhraseIsWrittenAsOftenAsItIsSaid(String name, int times, String phrase) {
        float[] once = Fixtures.join(Fixtures.samples(name), new float[RATE / 3]);

        String heard =
                words(open(pcm(Fixtures.join(Collections.nCopies(times, once).toArray(float[][]::new)), RATE), false));

        assertThat(heard).isEqualTo(String.join(" ", Collections.nCopies(times, phrase)));
    }

    /** Within one window, and then across the edge of one. */
    @ParameterizedTest
    @ValueSource(ints = {0, 20})
    void aSecondLanguageIsWrittenInThatLanguage(int gapS) {
        float[] both = Fixtures.join(
                Fixtures.samples("stereo-left-then-right.wav"),
                new float[gapS * RATE + RATE / 2],
                Fixtures.samples("german.flac"));

        assertThat(words(open(pcm(both, RATE), false)))
                .startsWith(QUESTION)
                .contains("in the morning", "guten morgen meine damen und herren", "mit dem zug nach berlin");
    }

    @Test
    void hearsBarePcm() {
        assertThat(words(open(
                        pcm(new Resampler(RATE, 24_000).resample(Fixtures.samples("france.flac")), 24_000), false)))
                .isEqualTo(QUESTION);
    }

    @Test
    void timesEachSentenceAndRepeatsExactly() {
        List<TranscriptSegment> segments = segments(open(file("stereo-left-then-right.wav"), true));
        assertThat(segments)
                .map(segment -> Fixtures.words(segment.getText()))
                .containsExactly(QUESTION, " the train leaves early in the morning");
        assertThat(segments.get(1).getStartS()).isCloseTo(2.4, within(0.5));
        assertThat(segments.get(1).getEndS()).isBetween(4.0, 4.71);
        assertThat(segments(open(file("stereo-left-then-right.wav"), true))).isEqualTo(segments);
    }

    @Test
    void aSentenceThatIsBrokenOffIsLessLikelyToHaveEnded() {
        float[] whole = Fixtures.samples("france.flac");
        double lastWordS = segments(open(pcm(whole, RATE).setWordTimes(true), false))
                .getLast()
                .getWordsList()
                .getLast()
                .getStartS();
        float[] broken = Fixtures.join(Arrays.copyOf(whole, (int) (lastWordS * RATE)), new float[RATE / 10]);

        assertThat(segments(open(pcm(whole, RATE), false)).getLast().getSentenceEndProb())
                .isGreaterThan(0.87f);
        assertThat(segments(open(pcm(broken, RATE), false)).getLast().getSentenceEndProb())
                .isBetween(0.001f, 0.72f);
        assertThat(segments(open(file("german.flac"), false)))
                .isNotEmpty()
                .noneMatch(TranscriptSegment::hasSentenceEndProb);
    }

    @Test
    void aDraftChangesNothingThatIsWritten() {
        TranscriptSegment plain = segments(open(file("france.flac"), false)).getFirst();
        assertThat(plain.getLastWordProb()).isGreaterThan(0.5f);

        for (String draft :
                List.of(plain.getText(), "What is the", "What is the capital of Spain? ".repeat(200), "無")) {
            TranscriptSegment drafted = segments(open(TranscribeStart.newBuilder()
                            .setRecording(file("france.flac"))
                            .setDraft(draft)))
                    .getFirst();
            assertThat(drafted.getTokenIdsList()).isEqualTo(plain.getTokenIdsList());
            assertThat(drafted.getAvgLogprob()).isCloseTo(plain.getAvgLogprob(), within(0.02f));
        }
    }

    @Test
    void silenceAndSteadyNoiseGiveNoWordsAndCostNoWindow() {
        long before = windows();
        assertThat(words(open(file("fan-5s.wav"), false))).isEmpty();
        assertThat(words(open(pcm(new float[5 * RATE], RATE), true))).isEmpty();
        assertThat(words(open(pcm(new float[1], RATE), false))).isEmpty();
        assertThat(windows()).isEqualTo(before);
    }

    @Test
    void knockingGivesNoWords() {
        Random random = new Random(1);
        float[] knocks = new float[3 * RATE];
        for (int i = 0; i < knocks.length; i++) {
            knocks[i] = (float) (0.3 * random.nextGaussian() * Math.exp(-25.0 * (i % RATE) / RATE));
        }
        assertThat(words(open(pcm(knocks, RATE), false))).isEmpty();
    }

    @Test
    void aLongRecordingHoldsEachMarkerOnceAndDoesNotStarveAShortOne() {
        long before = windows();
        var story = open(file(STORY), true);
        assertThat(story.next().orElseThrow().getDecoded().getDurationS()).isCloseTo(70, within(0.15));
        assertThat(words(open(file("france.flac"), false))).isEqualTo(QUESTION);
        long whenShortEnded = windows() - before;

        List<TranscriptSegment> segments = segments(story);
        assertThat(whenShortEnded).isLessThan(windows() - before);
        Map.of("elephant", 5.0, "umbrella", 30.0, "chocolate", 65.0)
                .forEach((word, atS) -> assertThat(segments)
                        .filteredOn(segment -> segment.getText().contains(word))
                        .singleElement()
                        .satisfies(segment -> assertThat(atS).isBetween(segment.getStartS(), segment.getEndS())));
        // The words on both sides of each cut.
        assertThat(Fixtures.words(text(segments)))
                .contains(
                        "for a while after lunch we walked",
                        "hill the second word",
                        "by the fire my mother called",
                        "trip i told her");
    }

    @Test
    void windowsThatShareTheDecoderGiveWhatEachGivesAlone() {
        var audio = pcm(Arrays.copyOf(Fixtures.samples(STORY), 25 * RATE), RATE);
        List<TranscribeResponse> alone = open(audio, true).rest();
        long before = stage.counters().get("shared_steps");

        assertThat(List.of(open(audio, true), open(audio, true), open(audio, true)))
                .map(HarnessCall::rest)
                .containsOnly(alone);
        assertThat(stage.counters().get("shared_steps")).isGreaterThan(before);
    }

    @Test
    void aPromptGuidesSpellingAndALanguageIsObeyed() {
        assertThat(text(segments(
                        open(file("france.flac").setPrompt("WHERE IS SPAIN? WHAT IS THE CAPITAL OF ITALY?"), false))))
                .startsWith("WHAT IS THE CAPITAL OF");
        assertThat(open(file("france.flac").setLanguage("de"), false)
                        .rest()
                        .getLast()
                        .getSegment()
                        .getLanguage())
                .isEqualTo("de");
    }

    @Test
    void promptsAreTokenisedAsTransformersDoes() {
        PreparedModel files = ModelStore.fromEnvironment()
                .prepare(ModelSource.parse(MODEL), WhisperRecipe.forDevice("cpu"), Progress.NONE);
        WhisperVocabulary vocabulary = VocabularyFile.read(
                WhisperConfig.of(files.json(WhisperConfig.FILE), MODEL), files.file(WhisperRecipe.VOCABULARY));
        assertThat(Fixtures.REFERENCE.get("prompts").properties()).isNotEmpty().allSatisfy(prompt -> {
            int[] tokens = vocabulary.encode(prompt.getKey());
            assertThat(tokens).isEqualTo(Fixtures.ints(prompt.getValue()));
            assertThat(vocabulary.decode(Arrays.stream(tokens).boxed().toList()))
                    .isEqualTo(prompt.getKey());
        });
    }

    @Test
    void anAbortInAnyPhaseEndsTheWorkAndSparesABystander() {
        for (int messagesFirst = 0; messagesFirst <= 2; messagesFirst++) {
            var doomed = open(file(STORY), false);
            for (int i = 0; i < messagesFirst; i++) {
                assertThat(doomed.next()).isPresent();
            }
            var bystander = open(file("france.flac"), false);
            assertThat(doomed.sendAbort().rest()).noneMatch(TranscribeResponse::hasSegment);
            assertThat(doomed.awaitEnd().getAborted()).isTrue();
            assertThat(words(bystander)).isEqualTo(QUESTION);
        }
        assertThat(harness.describe().getStatus().getActive()).isZero();
    }

    @Test
    void refusalsComeFirstAndNameTheirCause() {
        refused(bytes(new byte[MAX_INPUT_BYTES + 1]), "max_input_bytes", "1048576 (max_input_bytes)");
        refused(
                bytes(AudioFormat.FLAC.encode(new byte[2 * 81 * 8000], 8000)),
                "max_input_audio_s",
                "80 s (max_input_audio_s)");
        refused(pcm(new float[81 * 4000], 4000), "max_input_audio_s", "81 s");
        refused(file("france.flac").setPrompt("a".repeat(1001)), "max_text_bytes", "1001");
        refused(file("france.flac").setLanguage("xx"), "language", "xx");
        refused(file("header-only.wav"), "recording", "no audio");
        refused(Recording.newBuilder(), "recording", "empty");
    }

    private static void refused(Recording.Builder recording, String param, String words) {
        assertThatExceptionOfType(SegueException.class)
                .isThrownBy(open(recording, false)::next)
                .withMessageContaining(words)
                .returns(FailureCode.FAILURE_CODE_INVALID_REQUEST, SegueException::code)
                .returns(param, refusal -> refusal.failure().getParam());
    }

    private static long windows() {
        return stage.counters().get("windows");
    }

    private static Recording.Builder file(String name) {
        return bytes(Fixtures.file(name));
    }

    private static Recording.Builder bytes(byte[] file) {
        return Recording.newBuilder().setFile(ByteString.copyFrom(file));
    }

    private static Recording.Builder pcm(float[] samples, int rateHz) {
        return Recording.newBuilder()
                .setPcm(Pcm.newBuilder()
                        .setData(ByteString.copyFrom(Pcm16.encode(samples)))
                        .setSampleRateHz(rateHz));
    }

    private static HarnessCall<TranscribeRequest, TranscribeResponse> open(
            Recording.Builder recording, boolean timestamps) {
        return open(TranscribeStart.newBuilder().setRecording(recording).setTimestamps(timestamps));
    }

    private static HarnessCall<TranscribeRequest, TranscribeResponse> open(TranscribeStart.Builder start) {
        return harness.open()
                .send(TranscribeRequest.newBuilder().setStart(start).build())
                .endInput();
    }

    private static List<TranscriptSegment> segments(HarnessCall<TranscribeRequest, TranscribeResponse> call) {
        return call.rest().stream()
                .filter(TranscribeResponse::hasSegment)
                .map(response -> response.getSegment().getSegment())
                .toList();
    }

    private static String text(List<TranscriptSegment> segments) {
        return segments.stream().map(TranscriptSegment::getText).collect(Collectors.joining());
    }

    private static String words(HarnessCall<TranscribeRequest, TranscribeResponse> call) {
        return Fixtures.words(text(segments(call)));
    }
}
