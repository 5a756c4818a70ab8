package dev.segue.transcriber.backend.whisper;

import com.google.common.math.StatsAccumulator;
import com.google.common.primitives.Ints;
import java.util.Arrays;
import java.util.List;

/** Times tokens from the few attention heads that follow the audio as Whisper writes, by dynamic time warping. */
final class Alignment {
    private static final int MEDIAN_REACH = 3;

    private Alignment() {}

    /** For each row, the first position of the one monotonic path that gathers the most of the heads' attention. */
    static List<Integer> onsets(List<float[][]> attention, int rows, int positions) {
        double[][] gain = new double[rows][positions];
        for (float[][] head : attention) {
            addSmoothed(standardised(head), gain);
        }

        // In place, each cell becomes the most that a path to it can gather.
        for (int row = 0; row < rows; row++) {
            for (int at = row == 0 ? 1 : 0; at < positions; at++) {
                gain[row][at] += Math.max(
                        cell(gain, row - 1, at - 1), Math.max(cell(gain, row - 1, at), cell(gain, row, at - 1)));
            }
        }
        int[] onsets = new int[rows];
        for (int row = rows - 1, at = positions - 1; row > 0; ) {
            onsets[row] = at;
            double diagonal = cell(gain, row - 1, at - 1);
            if (cell(gain, row, at - 1) >= Math.max(diagonal, gain[row - 1][at])) {
                at--;
            } else {
                at -= diagonal > gain[row - 1][at] ? 1 : 0;
                row--;
            }
        }
        return Ints.asList(onsets);
    }

    private static double cell(double[][] cells, int row, int at) {
        return row < 0 || at < 0 ? Double.NEGATIVE_INFINITY : cells[row][at];
    }

    /** At each position, how much more a row attends to it than the others do. */
    private static double[][] standardised(float[][] head) {
        double[][] scores = new double[head.length][head[0].length];
        for (int at = 0; at < head[0].length; at++) {
            StatsAccumulator column = new StatsAccumulator();
            for (float[] row : head) {
                column.add(row[at]);
            }
            double spread = column.populationStandardDeviation() + Double.MIN_NORMAL;
            for (int row = 0; row < head.length; row++) {
                scores[row][at] = (head[row][at] - column.mean()) / spread;
            }
        }
        return scores;
    }

    private static void addSmoothed(double[][] scores, double[][] sum) {
        for (int row = 0; row < scores.length; row++) {
            for (int at = 0; at < scores[row].length; at++) {
                double[] near = Arrays.copyOfRange(
                        scores[row],
                        Math.max(0, at - MEDIAN_REACH),
                        Math.min(scores[row].length, at + MEDIAN_REACH + 1));
                Arrays.sort(near);
                sum[row][at] += near[near.length / 2];
            }
        }
    }
}
