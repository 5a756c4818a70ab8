package dev.segue.transcriber.backend.whisper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.segue.models.ModelException;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.Progress;
import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.backend.whisper.Acoustics.Decoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class WhisperRecipeTest {
    private static final WhisperConfig CONFIG = WhisperConfig.of(ToyCheckpoint.REFERENCE.get("config"), "toy");

    @TempDir
    Path folder;

    private Path checkpoint;

    @BeforeEach
    void writeCheckpoint() throws IOException {
        checkpoint = ToyCheckpoint.write(folder.resolve("toy"));
    }

    /** The recipe for CUDA keeps float32, and runs on a CPU too. */
    @ParameterizedTest
    @CsvSource({"cuda, 0.002", "cpu, 0.08"})
    void anotherShapeOfCheckpointGivesTransformersLogitsThroughTheCache(String device, double tolerance) {
        int[] tokens = Fixtures.ints(ToyCheckpoint.REFERENCE.get("tokens"));
        try (WhisperModel model = new WhisperModel(prepare(device), CONFIG, 1, "cpu");
                Decoder decoder = model.listen(Fixtures.samples("france-s16-16000.wav"), 1500, new RunControl())) {
            decoder.feed(tokens[0]);
            assertThat(error(decoder.feed(tokens[1], tokens[2]), "logits_after_third"))
                    .isLessThan(tolerance);
            decoder.feed(tokens[3]);
            decoder.feed(tokens[4]);
            assertThat(error(decoder.feed(tokens[5]), "logits_after_last")).isLessThan(tolerance);
            decoder.rewind();
            assertThat(error(decoder.feed(Arrays.copyOf(tokens, 3)), "logits_after_third"))
                    .isLessThan(tolerance);
        }
    }

    @Test
    void neitherGraphRunsOnceTerminated() {
        RunControl control = new RunControl();
        try (WhisperModel model = new WhisperModel(prepare("cpu"), CONFIG, 1, "cpu");
                Decoder decoder = model.listen(new float[100], 10, control)) {
            control.terminate();
            assertThatExceptionOfType(CancellationException.class).isThrownBy(() -> decoder.feed(0));
            assertThatExceptionOfType(CancellationException.class)
                    .isThrownBy(() -> model.listen(new float[100], 10, control));
        }
    }

    @Test
    void theOlderFormOfTheTokenizerIsRead() {
        WhisperVocabulary vocabulary =
                VocabularyFile.read(CONFIG, prepare("cpu").file(WhisperRecipe.VOCABULARY));
        assertThat(vocabulary.languages()).containsExactly("en", "fr");
        assertThat(vocabulary.decode(Fixtures.tokens("Hi!"))).isEqualTo("Hi!");
    }

    @ParameterizedTest
    @CsvSource({
        "config.json, whisper, wav2vec2, wav2vec2",
        "config.json, :128, :80, conv1",
        "config.json, d_model, width, d_model",
        "added_tokens.json, notimestamps, other, <|notimestamps|>"
    })
    void aWrongCheckpointIsRefusedWithTheCause(String file, String text, String replacement, String cause)
            throws IOException {
        Files.writeString(
                checkpoint.resolve(file),
                Files.readString(checkpoint.resolve(file)).replace(text, replacement));
        assertThatExceptionOfType(ModelException.class)
                .isThrownBy(() -> prepare("cpu"))
                .withMessageContaining(cause);
    }

    private PreparedModel prepare(String device) {
        return ModelStore.fromEnvironment(
                        Map.of("SEGUE_HOME", folder.resolve("home").toString()))
                .prepare(ModelSource.parse(checkpoint.toString()), WhisperRecipe.forDevice(device), Progress.NONE);
    }

    /** The distance from the reference, as a share of its length. */
    private static double error(float[] logits, String key) {
        JsonNode expected = ToyCheckpoint.REFERENCE.get(key);
        assertThat(logits).hasSize(expected.size());
        double distance = 0;
        double length = 0;
        for (int i = 0; i < logits.length; i++) {
            distance += Math.pow(logits[i] - expected.get(i).asDouble(), 2);
            length += Math.pow(expected.get(i).asDouble(), 2);
        }
        return Math.sqrt(distance / length);
    }
}
