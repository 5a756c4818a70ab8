package dev.segue.text.reply;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.segue.llama.Logits;
import dev.segue.v1.Sampling;
import java.lang.foreign.Arena;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class SamplerTest {
    private static final double[] CHANCES = {0.15, 0.5, 0.04, 0.3, 0.01};
    private static final int DRAWS = 20_000;

    @Test
    void unfilteredDrawsFollowTheModel() {
        assertThat(shares(plain())).containsExactly(CHANCES, within(0.01));
    }

    @Test
    void temperatureSharpens() {
        assertThat(shares(plain().setTemperature(0))).containsExactly(0, 1, 0, 0, 0);
        assertThat(shares(plain().setTemperature(0.5f))[1]).isCloseTo(0.25 / 0.3642, within(0.01));
    }

    @Test
    void eachFilterKeepsWhatItShould() {
        double[] bestTwo = {0, 0.625, 0, 0.375, 0};

        assertThat(shares(plain().setTopK(2))).containsExactly(bestTwo, within(0.01));
        assertThat(shares(plain().setTopP(0.75f))).containsExactly(bestTwo, within(0.01));
        assertThat(shares(plain().setMinP(0.4f))).containsExactly(bestTwo, within(0.01));
        assertThat(shares(plain().setTopP(0.99f).setMinP(0.4f))).containsExactly(bestTwo, within(0.01));
        assertThat(shares(plain().setTopK(1000))).containsExactly(CHANCES, within(0.01));
        assertThat(shares(plain().setTopP(1e-9f))).containsExactly(0, 1, 0, 0, 0);
        // top_p is a share of what top_k left, of which the best has 0.625.
        assertThat(shares(plain().setTopK(2).setTopP(0.6f))).containsExactly(0, 1, 0, 0, 0);
    }

    @Test
    void penaltiesCountTheReplysTokens() {
        Sampler sampler = new Sampler(plain().setPresencePenalty(0.5f)
                .setFrequencyPenalty(0.25f)
                .setRepetitionPenalty(2)
                .build());
        sampler.record(0);
        sampler.record(0);
        sampler.record(1);
        Logits logits = new Logits(Arena.ofAuto().allocateFrom(JAVA_FLOAT, 4, -1, 3));
        sampler.penalize(logits);

        assertThat(logits.values().toArray(JAVA_FLOAT)).containsExactly(1, -2.75f, 3);
    }

    @Test
    void valuesOutOfRangeAreRefusedByName() {
        assertThatThrownBy(() -> new Sampler(plain().setTemperature(Float.NaN).build()))
                .hasMessageContaining("temperature");
        assertThatThrownBy(() -> new Sampler(plain().setRepetitionPenalty(0).build()))
                .hasMessageContaining("repetition_penalty");
    }

    private static Sampling.Builder plain() {
        return Sampling.newBuilder().setTemperature(1).setMinP(0).setSeed(7);
    }

    private static double[] shares(Sampling.Builder settings) {
        Logits logits = new Logits(Arena.ofAuto().allocate(JAVA_FLOAT, CHANCES.length));
        for (int token = 0; token < CHANCES.length; token++) {
            logits.set(token, (float) Math.log(CHANCES[token]) + 9);
        }
        Sampler sampler = new Sampler(settings.build());
        double[] shares = new double[CHANCES.length];
        for (int draw = 0; draw < DRAWS; draw++) {
            int token = sampler.choose(logits);
            sampler.record(token);
            shares[token]++;
        }
        return Arrays.stream(shares).map(count -> count / DRAWS).toArray();
    }
}
