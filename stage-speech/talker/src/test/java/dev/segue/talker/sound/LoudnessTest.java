package dev.segue.talker.sound;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

final class LoudnessTest {
    @Test
    void theLimiterLeavesSpeechAloneAndRoundsPeaksOffWithoutAStep() {
        assertThat(Loudness.limit(-0.7f)).isEqualTo(-0.7f);
        for (int step = 1; step < 500; step++) {
            float limited = Loudness.limit(step / 100f);

            assertThat(limited).isLessThan(1).isEqualTo(-Loudness.limit(-step / 100f));
            assertThat(limited - Loudness.limit((step - 1) / 100f)).isStrictlyBetween(0f, 0.0101f);
        }
    }
}
