package dev.segue.gateway.sound;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.media.Pcm16;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ReelTest {
    @Test
    void itHoldsWhatWasNotDroppedAndLittleMore() {
        SplittableRandom random = new SplittableRandom(1);
        Reel reel = new Reel();
        long start = 0;

        for (int round = 0; round < 1000; round++) {
            reel.append(signal(reel.end(), reel.end() + random.nextInt(400)));
            int kept = random.nextInt(100) == 0 ? random.nextInt(100) : 4000;
            start = Math.max(start, reel.end() - kept);
            reel.dropBefore(start);

            assertThat(reel.read(start, reel.end())).isEqualTo(signal(start, reel.end()));
            assertThat(reel.read(start - 2, start)).containsOnly(0);
            assertThat(reel.bytes() / Short.BYTES).isLessThanOrEqualTo(4 * (reel.end() - start + 1));
        }
    }

    private static float[] signal(long from, long to) {
        float[] samples = new float[(int) (to - from)];
        for (int i = 0; i < samples.length; i++) {
            samples[i] = Pcm16.sample((short) (from + i));
        }
        return samples;
    }
}
