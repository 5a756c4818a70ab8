package dev.segue.talker.backend.piper.voice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.segue.models.ModelException;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.Progress;
import dev.segue.models.onnx.RunControl;
import dev.segue.talker.phonemes.Espeak;
import dev.segue.talker.phonemes.EspeakFiles;
import dev.segue.talker.planned.Delivery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("models")
final class VoiceTest {
    private static final ModelStore STORE = ModelStore.fromEnvironment();
    private static final EspeakFiles ESPEAK = EspeakFiles.prepare(STORE);
    private static final String CONFIG = """
            {"audio": {"sample_rate": 16000}, "phoneme_id_map": {"_": [0], "^": [1], "$": [2]}}""";

    @TempDir
    Path folder;

    @Test
    void windowsMatchTheWholePhrase() {
        var source = ModelSource.parse("rhasspy/piper-voices/en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx");
        PreparedModel model = STORE.prepare(source, VoiceRecipe.with(ESPEAK), Progress.NONE);
        var control = new RunControl();
        try (Voice voice = Voice.load(model, Espeak.load(ESPEAK), "cpu")) {
            Prior prior = (Prior)
                    voice.plan(voice.sounds("The boats come home before the storm."), new Delivery(0, 1, 3), control);
            float[] whole = voice.vocode(voice.latents(prior, 0, prior.frames(), control), 0, prior.frames(), control);

            assertThat(prior.frames()).isGreaterThan(120);
            for (int from = 0; from < prior.frames(); from += 29) {
                int to = Math.min(from + 29, prior.frames());
                float[] same = Arrays.copyOfRange(whole, from * prior.samplesPerFrame(), to * prior.samplesPerFrame());

                assertThat(voice.vocode(voice.latents(prior, from, to, control), from, to, control))
                        .containsExactly(same, within(1e-4f));
            }
        }
    }

    @Test
    void aFileThatIsNotAVoiceIsRefusedWithTheCause() throws IOException {
        assertRefused("not onnx at all", CONFIG, "cannot be read as an ONNX model");
        assertRefused("", CONFIG, "a graph without dec.conv_pre.weight");
        assertRefused("", "{}", "audio.sample_rate");
        assertRefused("", "{\"phoneme_type\": \"pinyin\"}", "phoneme_type pinyin");
    }

    private void assertRefused(String onnx, String json, String cause) throws IOException {
        Path voice =
                Files.writeString(Files.createTempDirectory(folder, "voice").resolve("voice.onnx"), onnx);
        Files.writeString(voice.resolveSibling("voice.onnx.json"), json);
        ModelStore empty = ModelStore.fromEnvironment(
                Map.of("SEGUE_HOME", folder.resolve("home").toString()));

        assertThatThrownBy(() ->
                        empty.prepare(ModelSource.parse(voice.toString()), VoiceRecipe.with(ESPEAK), Progress.NONE))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining(cause);
    }
}
