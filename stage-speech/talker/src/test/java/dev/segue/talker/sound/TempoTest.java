package dev.segue.talker.sound;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class TempoTest {
    private static final int RATE_HZ = 22_050;

    @Test
    void aToneKeepsItsPitchAndItsEnds() {
        float[] tone = new float[RATE_HZ];
        for (int i = 0; i < tone.length; i++) {
            tone[i] = (float) Math.sin(2 * Math.PI * 200 * i / RATE_HZ + 1);
        }
        float[] half = Tempo.to(RATE_HZ / 2, tone, RATE_HZ);

        assertThat(IntStream.range(1, half.length)
                        .filter(i -> half[i - 1] < 0 && half[i] >= 0)
                        .count())
                .isCloseTo(100, withinPercentage(2));
        assertThat(IntStream.range(1, half.length)).allMatch(i -> Math.abs(half[i] - half[i - 1]) < 0.07);
        assertThat(half[0]).isCloseTo(tone[0], within(0.01f));
        assertThat(half[half.length - 1]).isCloseTo(tone[tone.length - 1], within(0.01f));
    }

    @Test
    void anyLengthCanBeReached() {
        var random = new Random(1);
        float[] noise = new float[900];
        for (int i = 0; i < noise.length; i++) {
            noise[i] = random.nextFloat() - 0.5f;
        }
        for (int length = 1; length <= noise.length; length++) {
            assertThat(Tempo.to(length, noise, 8000)).hasSize(length);
        }
    }

    @Test
    void aStretchedToneKeepsItsPitchAndItsEnds() {
        float[] tone = new float[6000];
        for (int i = 0; i < tone.length; i++) {
            tone[i] = (float) Math.sin(Math.TAU * i / 100);
        }
        for (int length : new int[] {6001, 9000, 24_000}) {
            float[] slow = Tempo.to(length, tone, 24_000);
            long rises = IntStream.range(1, length)
                    .filter(i -> slow[i - 1] < 0 && slow[i] >= 0)
                    .count();
            assertThat((double) rises).isCloseTo(length / 100.0, withinPercentage(6));
            assertThat(slow[length - 1]).isCloseTo(tone[tone.length - 1], within(0.01f));
        }
        assertThat(Tempo.to(40, new float[] {1, 2}, 24_000)).hasSize(40).startsWith(1, 2, 0);
    }
}
