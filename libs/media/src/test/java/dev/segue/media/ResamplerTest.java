package dev.segue.media;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResamplerTest {
    @ParameterizedTest
    @CsvSource({"22050,24000", "24000,16000", "8000,16000", "44101,16000", "16000,16000", "192000,8000"})
    void chunkingChangesNothingAndTheLengthIsKnown(int fromHz, int toHz) {
        Resampler resampler = new Resampler(fromHz, toHz);
        Random random = new Random(1);
        for (int length : new int[] {0, 1, 7, 100, 5003}) {
            float[] input = Signals.noise(0.2, 0, length);
            Resampler.Stream stream = resampler.stream();
            float[] output = {};
            for (int at = 0; at < length; ) {
                int count = Math.min(length - at, random.nextInt(90));
                output = Signals.join(output, stream.push(input, at, count));
                at += count;
            }
            assertThat(Signals.join(output, stream.finish()))
                    .hasSize((int) resampler.outputLength(length))
                    .isEqualTo(resampler.resample(input));
        }
    }

    @ParameterizedTest
    @CsvSource({"22050,24000", "48000,16000", "8000,16000", "44101,16000"})
    void aToneKeepsItsPitchLevelAndPhase(int fromHz, int toHz) {
        float[] output = new Resampler(fromHz, toHz).resample(Signals.tone(1000, fromHz, fromHz));
        float[] error = Signals.mix(output, -1, Signals.tone(1000, toHz, toHz));
        assertThat(Signals.rms(error, 200, toHz - 200)).isLessThan(1e-4);
    }

    @Test
    void aToneAboveTheNewNyquistFrequencyIsRemoved() {
        float[] output = new Resampler(48_000, 16_000).resample(Signals.tone(8500, 48_000, 48_000));
        assertThat(Signals.rms(output, 200, 15_800)).isLessThan(1e-4);
    }

    @Test
    void aQuickOneKeepsSpeechAndRemovesWhatWouldFoldOntoIt() {
        Resampler quick = Resampler.quick(24_000, 16_000);
        float[] kept = quick.resample(Signals.tone(5000, 24_000, 24_000));
        assertThat(Signals.rms(Signals.mix(kept, -1, Signals.tone(5000, 16_000, 16_000)), 200, 15_800))
                .isLessThan(1e-3);
        assertThat(Signals.rms(quick.resample(Signals.tone(9500, 24_000, 24_000)), 200, 15_800))
                .isLessThan(1e-4);
    }

    @Test
    void refusesAnAbsurdRate() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Resampler(0, 16_000))
                .withMessageContaining("0 Hz");
    }
}
