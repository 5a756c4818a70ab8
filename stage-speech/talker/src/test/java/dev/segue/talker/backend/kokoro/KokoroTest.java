package dev.segue.talker.backend.kokoro;

import static dev.segue.talker.Talkers.phrase;
import static dev.segue.talker.Talkers.rms;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.primitives.Floats;
import com.google.protobuf.ByteString;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.harness.StageHarness;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.Progress;
import dev.segue.models.onnx.RunControl;
import dev.segue.talker.Synthesiser;
import dev.segue.talker.Talkers;
import dev.segue.talker.Talkers.Heard;
import dev.segue.talker.planned.Delivery;
import dev.segue.v1.Abilities;
import dev.segue.v1.Phrase;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("models")
final class KokoroTest {
    private static final SpeakStart START =
            SpeakStart.newBuilder().setVoice("af_heart").setSpeed(1).setSeed(7).build();
    private static final String SENTENCE = "The boats come home, and nobody knows why.";
    private static final int MS = Synthesiser.RATE_HZ / 1000;

    @AutoClose
    private static StageHarness<SpeakRequest, SpeakResponse> talker;

    private static Heard whole;

    @BeforeAll
    static void start() {
        talker = Talkers.start(ModelStore.fromEnvironment(), backend(file("af_heart"), file("zf_xiaobei")), 2);
        whole = say(START, phrase(0, SENTENCE));
    }

    @Test
    void itSaysWhatItCanDo() {
        assertThat(talker.describe().getAbilities())
                .returns(true, Abilities::getResumes)
                .returns(true, Abilities::getTimesWords)
                .returns(false, Abilities::getClones)
                .returns(Map.of("af_heart", "en-US", "zf_xiaobei", "zh"), Abilities::getVoiceLanguagesMap);
    }

    @Test
    void aPhraseStartsWithASmallWindowAndEachWordHasItsSound() {
        assertThat(whole.samples()).hasSize((int) whole.plan().getFrames());
        assertThat(whole.windows().getFirst().size() / 2).isLessThan(400 * MS);
        assertThat(whole.plan().getWordsList())
                .hasSize(8)
                .allSatisfy(word -> assertThat(rms(whole.samples(), word.getStartFrame(), word.getEndFrame()))
                        .isBetween(0.02, 0.3));
    }

    @Test
    void aSingleWordIsAsLoudAsASentence() {
        Heard word = say(START, phrase(0, "Yes."));
        assertThat(rms(word.samples(), 0, 300 * MS)).isBetween(0.06, 0.3);
    }

    @Test
    void anotherCallGoesOnFromTheVerySampleInMidWord() {
        int skipped = (int) whole.plan().getWords(5).getStartFrame() + 1001;
        assertThat(say(START, phrase(0, SENTENCE).setSkipFrames(skipped)).pcm())
                .isEqualTo(whole.pcm().substring(2 * skipped));
    }

    @Test
    void theSeedDecidesTheNoise() {
        ByteString first = say(START, phrase(1, "Six.")).pcm();
        assertThat(say(START, phrase(1, "Six.")).pcm()).isEqualTo(first);
        assertThat(say(START.toBuilder().setSeed(8).build(), phrase(1, "Six.")).pcm())
                .hasSameSizeAs(first)
                .isNotEqualTo(first);
    }

    @Test
    void speedChangesTheLengthInProportion() {
        assertThat((double) say(START.toBuilder().setSpeed(3).build(), phrase(0, SENTENCE))
                        .plan()
                        .getFrames())
                .isCloseTo(whole.plan().getFrames() / 3.0, withinPercentage(20));
    }

    @Test
    void windowsMeetWithoutASeam() {
        ModelStore store = ModelStore.fromEnvironment();
        KokoroSources sources = KokoroSources.of(backend(file("af_heart")));
        Alphabet alphabet = Alphabet.of(store.open(sources.vocabulary()).json("tokenizer.json"));
        PreparedModel graphs = store.prepare(sources.graph(), KokoroGraphs.RECIPE, Progress.NONE);
        Timbre timbre = Timbre.read(
                store.prepare(sources.voices().get("af_heart"), Timbre.recipe(graphs, alphabet, 2), Progress.NONE));
        var control = new RunControl();
        try (var model = new KokoroModel(graphs, 2, "cpu")) {
            KokoroModel.Layout layout =
                    model.new Layout(timbre, alphabet.idsOf("ˈɔːl ɐlˈoʊn."), 1, new Delivery(0, 1, 0), control);
            float[] once = layout.vocode(20, 70, control);
            assertThat(rms(once, 0, once.length)).isGreaterThan(0.05);
            assertThat(Floats.concat(layout.vocode(20, 45, control), layout.vocode(45, 70, control)))
                    .containsExactly(once, within(0.001f));
        }
    }

    @Test
    void chineseIsSpoken() {
        Heard heard = say(START.toBuilder().setVoice("zf_xiaobei").build(), phrase(0, "你好，北京."));
        assertThat(heard.plan().getFrames()).isBetween(700L * MS, 3000L * MS);
        assertThat(rms(heard.samples(), 0, heard.plan().getFrames())).isGreaterThan(0.03);
    }

    @Test
    void anAbortIsAcknowledgedInMidPhrase() {
        try (var call = Talkers.send(talker.open(), START, phrase(0, (SENTENCE + " ").repeat(20)))) {
            assertThat(call.next().orElseThrow().hasPlan()).isTrue();
            assertThat(call.abort().getAborted()).isTrue();
        }
    }

    @Test
    void aFileThatIsNoVoiceIsRefusedByName(@TempDir Path folder) throws IOException {
        String wrong = Files.write(folder.resolve("af_cut.bin"), new byte[1000]).toString();
        assertThatThrownBy(() -> Talkers.start(ModelStore.fromEnvironment(), backend(wrong), 1))
                .hasMessageContaining("af_cut.bin is not a Kokoro voice");
    }

    private static Heard say(SpeakStart start, Phrase.Builder phrase) {
        return Talkers.say(talker, start, phrase).getFirst();
    }

    private static String file(String voice) {
        return Talkers.provided("SEGUE_TEST_KOKORO_VOICES")
                .resolve(voice + ".bin")
                .toString();
    }

    private static KokoroBackend backend(String... voices) {
        return new KokoroBackend(ModelSpec.of(KokoroBackend.DEFAULT_MODEL), List.of(voices), "cpu");
    }
}
