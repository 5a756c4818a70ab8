package dev.segue.transcriber.backend.whisper;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class AlignmentTest {
    @Test
    void eachRowBeginsWhereItsAttentionDoesDespiteABlip() {
        List<Integer> bounds = List.of(0, 12, 20, 45, 60);
        float[][] head = new float[4][60];
        for (int row = 0; row < head.length; row++) {
            Arrays.fill(head[row], bounds.get(row), bounds.get(row + 1), 1);
        }
        head[3][30] = 9;

        assertThat(Alignment.onsets(List.<float[][]>of(head), 4, 60)).isEqualTo(bounds.subList(0, 4));
    }
}
