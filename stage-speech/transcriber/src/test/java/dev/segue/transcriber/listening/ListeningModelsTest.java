package dev.segue.transcriber.listening;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.common.primitives.Floats;
import com.google.protobuf.ByteString;
import dev.segue.media.Pcm16;
import dev.segue.models.ModelStore;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.TapeWarmUp;
import dev.segue.v1.Strip;
import dev.segue.v1.StripHeard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ListeningModelsTest {
    @Test
    void theImagesHoldTheFilesThatAreDownloadedElsewhere() throws IOException {
        String dockerfile = Files.readString(Path.of("../../Dockerfile"));

        assertThat(ListeningModels.ALL)
                .allSatisfy(file -> assertThat(dockerfile).contains(file.requirement(), file.entry()));
    }

    @Test
    @Tag("models")
    void aMicrophoneIsHeardAlikeAloneInABatchAndInTwoStrips() {
        ListeningModels models = ListeningModels.find(ModelStore.fromEnvironment(), System.getenv())
                .orElseThrow();
        ByteString sound = ByteString.copyFrom(Pcm16.encode(TapeWarmUp.syllables(Excerpt.SAMPLE_RATE_HZ)));
        try (Silero silero = new Silero(models.silero())) {
            List<Float> alone =
                    silero.hear(List.of(strip(sound, 0, 20).build())).getFirst().getSpeechList();

            StripHeard first = silero.hear(List.of(
                            strip(sound, 5, 3).build(), strip(sound, 0, 8).build()))
                    .getLast();
            StripHeard rest = silero.hear(List.of(
                            strip(sound, 8, 12).setState(first.getState()).build()))
                    .getFirst();

            assertThat(Floats.concat(Floats.toArray(first.getSpeechList()), Floats.toArray(rest.getSpeechList())))
                    .containsExactly(Floats.toArray(alone), within(1e-4f));
            assertThatThrownBy(() -> silero.hear(List.of(strip(sound, 0, 0).build())))
                    .hasMessageContaining("1 to 64 frames");
        }
    }

    private static Strip.Builder strip(ByteString sound, int from, int frames) {
        return Strip.newBuilder().setPcm(sound.substring(1024 * from, 128 + 1024 * (from + frames)));
    }
}
