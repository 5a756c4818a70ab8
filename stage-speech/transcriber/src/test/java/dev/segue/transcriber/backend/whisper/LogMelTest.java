package dev.segue.transcriber.backend.whisper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import dev.segue.transcriber.LogMel;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class LogMelTest {
    private static final int FRAMES = 3000;

    @ParameterizedTest
    @ValueSource(ints = {80, 128})
    void matchesTransformers(int bands) {
        float[] features = new LogMel(bands).compute(Fixtures.samples("france-s16-16000.wav"), FRAMES, () -> false);
        JsonNode reference = Fixtures.REFERENCE.get("log_mel_" + bands);
        assertThat(reference.size()).isGreaterThan(10);
        reference.forEachEntry((frame, values) -> {
            for (int band = 0; band < bands; band++) {
                assertThat((double) features[band * FRAMES + Integer.parseInt(frame)])
                        .as("band %d of frame %s", band, frame)
                        .isCloseTo(values.get(band).asDouble(), within(1e-3));
            }
        });
    }

    @Test
    void stopsWhenAsked() {
        assertThatExceptionOfType(CancellationException.class)
                .isThrownBy(() -> new LogMel(80).compute(new float[16_000], FRAMES, () -> true));
    }
}
