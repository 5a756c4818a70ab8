package dev.segue.media;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.ByteBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class G711Test {
    /** From the recommendation's tables, as 16-bit samples. */
    @ParameterizedTest
    @CsvSource({
        "MU_LAW, 0xFF, 0",
        "MU_LAW, 0x80, 32124",
        "MU_LAW, 0x00, -32124",
        "MU_LAW, 0xEF, 132",
        "A_LAW, 0xD5, 8",
        "A_LAW, 0xAA, 32256",
        "A_LAW, 0x2A, -32256"
    })
    void aCodeIsItsSampleBothWays(G711 law, int code, int sample) {
        assertThat(law.decode(ByteBuffer.wrap(new byte[] {(byte) code}))).containsExactly(sample / 32768f);
        assertThat(law.encode(new float[] {sample / 32768f})).containsExactly(code);
    }

    @ParameterizedTest
    @EnumSource
    void soundBeyondFullScaleIsClipped(G711 law) {
        assertThat(law.decode(ByteBuffer.wrap(law.encode(new float[] {-2, -1, 1, 2}))))
                .containsExactly(new float[] {-1, -1, 1, 1}, within(0.02f));
    }
}
