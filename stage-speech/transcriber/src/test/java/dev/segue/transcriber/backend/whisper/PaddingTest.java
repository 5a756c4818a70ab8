package dev.segue.transcriber.backend.whisper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.Progress;
import dev.segue.models.onnx.RunControl;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PaddingTest {
    private static final int POSITIONS = 1500;
    private static final int ODD = 1234;
    private static final Padding PADDING = Padding.of(states());

    @ParameterizedTest
    @ValueSource(ints = {1, 50, 51, 700, 1499, POSITIONS})
    void theWeightsAddUpToAFullWindow(int sounding) {
        Padding.Layout layout = PADDING.after(sounding);

        assertThat(layout.plain()).isGreaterThanOrEqualTo(sounding);
        assertThat(layout.places()).doesNotHaveDuplicates().hasSizeLessThanOrEqualTo(layout.plain() + 64);
        assertThat(IntStream.range(0, layout.places().length)
                        .mapToDouble(index -> Math.exp(layout.logWeights()[index]))
                        .sum())
                .isCloseTo(POSITIONS, within(0.01));
    }

    @Test
    void aPositionLikeNoOtherStandsForItself() {
        assertThat(PADDING.groups()).contains(List.of(ODD));
    }

    @Test
    void itIsReadAsItWasWritten() {
        assertThat(Padding.of(PADDING.toJson())).isEqualTo(PADDING);
    }

    @Tag("models")
    @ParameterizedTest
    @ValueSource(strings = {"stop.wav", "france.flac", "german.flac"})
    void theStandInsGiveTheWordsOfAFullWindow(String name) {
        PreparedModel files = ModelStore.fromEnvironment()
                .prepare(ModelSource.parse("openai/whisper-base"), WhisperRecipe.forDevice("cpu"), Progress.NONE);
        WhisperConfig config = WhisperConfig.of(files.json(WhisperConfig.FILE), "whisper-base");
        WhisperVocabulary vocabulary = VocabularyFile.read(config, files.file(WhisperRecipe.VOCABULARY));
        var search = new GreedySearch(config, vocabulary);
        float[] samples = Fixtures.samples(name);
        int heard = samples.length / WhisperModel.SAMPLES_PER_POSITION;

        List<Hypothesis> both = new ArrayList<>();
        try (WhisperModel model = new WhisperModel(files, config, 2, "cpu")) {
            for (int positions : List.of(POSITIONS, heard + Recogniser.MARGIN_POSITIONS)) {
                try (Acoustics.Decoder decoder = model.listen(samples, positions, new RunControl())) {
                    both.add(search.run(decoder, new Hints(Optional.empty(), List.of(), false), heard));
                }
            }
        }

        // Closing marks can be all but tied, so they are left to the likelihood.
        List<String> words = both.stream()
                .map(each -> Fixtures.words(vocabulary.decode(each.tokens())))
                .toList();
        assertThat(words.getLast()).isNotBlank().isEqualTo(words.getFirst());
        assertThat(both.getLast().avgLogprob()).isCloseTo(both.getFirst().avgLogprob(), within(0.1));
    }

    private static float[][] states() {
        Random random = new Random(1);
        float[][] states = new float[POSITIONS][512];
        for (float[] state : states) {
            state[0] = random.nextFloat();
        }
        states[ODD][1] = 5;
        return states;
    }
}
