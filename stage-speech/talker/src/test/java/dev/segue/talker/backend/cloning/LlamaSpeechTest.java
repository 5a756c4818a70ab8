package dev.segue.talker.backend.cloning;

import static dev.segue.talker.Talkers.phrase;
import static dev.segue.talker.Talkers.rms;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import dev.segue.deployment.backend.LlamaLibrary;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.harness.StageHarness;
import dev.segue.media.Pcm16;
import dev.segue.media.Wav;
import dev.segue.models.ModelStore;
import dev.segue.talker.Talkers;
import dev.segue.v1.Abilities;
import dev.segue.v1.CallOpen;
import dev.segue.v1.Credit;
import dev.segue.v1.PhrasePlan;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On a Pocket TTS with random weights, whose noise follows its text, its voice and its seed. */
@Tag("models")
final class LlamaSpeechTest {
    private static final String TEXT = "Hello there.";

    @TempDir
    private static Path folder;

    @AutoClose
    private static StageHarness<SpeakRequest, SpeakResponse> talker;

    private static Path model;
    private static byte[] speech;
    private static float[] ada;

    @BeforeAll
    static void start() throws IOException {
        model = Talkers.provided("SEGUE_TEST_MODELS").resolve("pocket-tts/pocket-tts.gguf");
        speech = Talkers.say(
                        phrase(0, "The boats come home before the storm, and nobody knows why they went out at all."))
                .pcm()
                .toByteArray();
        byte[] other = Talkers.say(
                        phrase(0, "Seven green parrots flew over the market and sang until the evening came."))
                .pcm()
                .toByteArray();
        List<LlamaSpeechBackend.Named> voices = List.of(
                new LlamaSpeechBackend.Named(
                        "ada", Files.write(folder.resolve("ada.wav"), Wav.file(speech, 24_000)), "en"),
                new LlamaSpeechBackend.Named(
                        "bo", Files.write(folder.resolve("bo.wav"), Wav.file(other, 24_000)), "en"),
                new LlamaSpeechBackend.Named("stock", null, "en"));
        var library = new LlamaLibrary("cpu", Talkers.provided("SEGUE_TEST_LLAMA"));
        talker = Talkers.start(
                ModelStore.fromEnvironment(),
                new LlamaSpeechBackend(ModelSpec.of(model.toString()), null, library, voices, "en"),
                1);
        ada = say(voice("ada"));
    }

    @Test
    void oneReferenceAndSeedGiveOneSpeechAndAnyOtherGivesAnother() {
        assertThat(rms(ada, 0, ada.length)).isGreaterThan(0.01);
        assertThat(say(voice("ada"))).isEqualTo(ada);
        for (SpeakStart.Builder other :
                List.of(voice("bo"), voice("stock"), voice("ada").setSeed(8))) {
            assertThat(difference(say(other), ada)).isGreaterThan(0.1);
        }
    }

    @Test
    void theSpeechIsThatOfUpstreamsTool() throws Exception {
        Path tool = Talkers.provided("SEGUE_TEST_LLAMA_SERVER").resolveSibling("llama-tts");
        Path made = folder.resolve("upstream.wav");
        var command = new ProcessBuilder(
                tool.toString(),
                "-m",
                model.toString(),
                "-mm",
                model.resolveSibling("mmproj-pocket-tts.gguf").toString(),
                "-p",
                TEXT,
                "--seed",
                "7",
                "--threads",
                "1",
                "--tts-speaker-file",
                folder.resolve("ada.wav").toString(),
                "-o",
                made.toString());
        command.environment().put("LD_LIBRARY_PATH", System.getenv("SEGUE_TEST_LLAMA"));
        Process process = command.redirectErrorStream(true).start();
        String said = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(said).isZero();

        byte[] file = Files.readAllBytes(made);
        float[] upstream = Pcm16.decode(Arrays.copyOfRange(file, 44, file.length));
        // Segue ends a phrase with 50 ms of silence, and decodes in other windows, which rounds otherwise.
        assertThat(ada).hasSize(upstream.length + 1200);
        assertThat(difference(ada, upstream)).isLessThan(0.01);
    }

    @Test
    void aPhraseIsOpenEndedAndStartsSmall() {
        List<SpeakResponse> sent = Talkers.send(talker.open(), voice("ada").build(), phrase(0, TEXT), phrase(1, "…"))
                .rest();

        assertThat(talker.describe().getAbilities())
                .returns(false, Abilities::getResumes)
                .returns(false, Abilities::getTimesWords)
                .returns(true, Abilities::getClones);
        assertThat(sent.getFirst().getPlan().getOpenEnded()).isTrue();
        assertThat(sent.get(1).getPcm().size() / 2).isEqualTo(3 * 1920);
        assertThat(sent).filteredOn(SpeakResponse::getEndsPhrase).containsExactly(sent.get(sent.size() - 2));
        assertThat(sent.getLast().getPlan())
                .isEqualTo(PhrasePlan.newBuilder().setIndex(1).build());
    }

    @ParameterizedTest
    @ValueSource(floats = {0.5f, 2})
    void speedChangesTheLength(float speed) {
        assertThat((double) say(voice("ada").setSpeed(speed)).length)
                .isCloseTo(ada.length / speed, withinPercentage(1));
    }

    @Test
    void anUploadIsEncodedOnceForItsKeyAndSoundsAsItsFileDoes() {
        byte[] file = Wav.file(speech, 24_000);
        assertThat(sayCloned("one", file)).isEqualTo(ada);
        assertThat(sayCloned("one", null)).isEqualTo(ada);
        assertThat(sayCloned("two", file)).isEqualTo(ada);
    }

    @Test
    void aRecordingThatWillNotDoIsRefusedWithTheCause() {
        byte[] endless = Bytes.concat(Collections.nCopies(10, speech).toArray(byte[][]::new));
        Map.of(
                        "is silent",
                        Wav.file(new byte[480_000], 24_000),
                        "is too short, with 1.",
                        Wav.file(Arrays.copyOf(Arrays.copyOf(speech, 72_000), 480_000), 24_000),
                        "is too long",
                        Wav.file(endless, 24_000),
                        "cannot be read",
                        new byte[] {1, 2, 3})
                .forEach((cause, file) ->
                        assertThatThrownBy(() -> sayCloned("bad", file)).hasMessageContaining(cause));
    }

    @Test
    void repliesThatTakeTurnsSoundAsTheyDoAloneAndAnAbortFreesTheSlot() {
        for (int round = 0; round < 3; round++) {
            try (var other =
                    Talkers.send(talker.open(), voice("bo").build(), phrase(0, "On and on it goes. ".repeat(200)))) {
                other.credit(Credit.newBuilder().setLimit(24_000).build());
                assertThat(other.next().orElseThrow().hasPlan()).isTrue();
                assertThat(say(voice("ada"))).isEqualTo(ada);
                assertThat(other.abort().getAborted()).isTrue();
            }
        }
    }

    /** With a file if the talker should ask for one, and null if it should not. */
    private static float[] sayCloned(String scope, byte[] file) {
        try (var call = talker.open(CallOpen.newBuilder()
                .setCallId(UUID.randomUUID().toString())
                .setCacheScope(scope)
                .build())) {
            call.send(SpeakRequest.newBuilder()
                    .setStart(voice("upload").setCloned(true))
                    .build());
            assertThat(call.next().orElseThrow().getWantsReference()).isEqualTo(file != null);
            if (file != null) {
                call.send(SpeakRequest.newBuilder()
                        .setReference(ByteString.copyFrom(file))
                        .build());
            }
            call.send(SpeakRequest.newBuilder().setPhrase(phrase(0, TEXT)).build())
                    .endInput();
            return Pcm16.decode(ByteString.copyFrom(
                            call.rest().stream().map(SpeakResponse::getPcm).toList())
                    .toByteArray());
        }
    }

    private static SpeakStart.Builder voice(String name) {
        return SpeakStart.newBuilder().setVoice(name).setSpeed(1).setSeed(7);
    }

    private static float[] say(SpeakStart.Builder start) {
        return Talkers.say(talker, start.build(), phrase(0, TEXT)).getFirst().samples();
    }

    /** As a share of the second one's level. */
    private static double difference(float[] one, float[] other) {
        float[] gap = new float[other.length];
        for (int i = 0; i < gap.length; i++) {
            gap[i] = one[i] - other[i];
        }
        return rms(gap, 0, gap.length) / rms(other, 0, gap.length);
    }
}
