package dev.segue.vision.image;

import static dev.segue.vision.image.PixelRows.CHANNELS;

import java.util.Arrays;

/**
 * Lanczos resizing with three lobes, across and then down, as the checkpoints' own processors do. It reads each source
 * row once and keeps only the rows under the filter.
 */
final class Lanczos {
    private static final int LOBES = 3;

    /** Weights are fixed-point. This leaves room in an int for 8-bit samples and the filter's overshoot. */
    private static final int FRACTION_BITS = 22;

    private static final int HALF = 1 << (FRACTION_BITS - 1);

    private Lanczos() {}

    static Picture resize(PixelRows source, Size target, Stop stop) {
        Filter across = new Filter(source.size().width(), target.width());
        Filter down = new Filter(source.size().height(), target.height());
        int rowLength = target.width() * CHANNELS;
        byte[] sourceRow = new byte[source.size().width() * CHANNELS];
        int[][] window = new int[down.maxTaps][rowLength];
        int[] sums = new int[rowLength];
        byte[] rgb = new byte[Math.multiplyExact(rowLength, target.height())];
        int rowsRead = 0;
        for (int y = 0; y < target.height(); y++) {
            stop.check();
            int[] weights = down.weights[y];
            for (; rowsRead < down.first[y] + weights.length; rowsRead++) {
                source.read(rowsRead, sourceRow);
                filterAcross(sourceRow, across, window[rowsRead % window.length]);
            }
            Arrays.fill(sums, HALF);
            for (int tap = 0; tap < weights.length; tap++) {
                accumulate(window[(down.first[y] + tap) % window.length], weights[tap], sums);
            }
            store(sums, rgb, y * rowLength);
        }
        return new Picture(target, rgb);
    }

    private static void filterAcross(byte[] row, Filter filter, int[] into) {
        for (int x = 0; x < filter.first.length; x++) {
            int red = HALF;
            int green = HALF;
            int blue = HALF;
            int at = filter.first[x] * CHANNELS;
            for (int weight : filter.weights[x]) {
                red += weight * (row[at] & 0xFF);
                green += weight * (row[at + 1] & 0xFF);
                blue += weight * (row[at + 2] & 0xFF);
                at += CHANNELS;
            }
            into[x * CHANNELS] = toSample(red);
            into[x * CHANNELS + 1] = toSample(green);
            into[x * CHANNELS + 2] = toSample(blue);
        }
    }

    private static void accumulate(int[] row, int weight, int[] sums) {
        for (int i = 0; i < sums.length; i++) {
            sums[i] += weight * row[i];
        }
    }

    private static void store(int[] sums, byte[] rgb, int offset) {
        for (int i = 0; i < sums.length; i++) {
            rgb[offset + i] = (byte) toSample(sums[i]);
        }
    }

    private static int toSample(int sum) {
        return Math.min(255, Math.max(0, sum >> FRACTION_BITS));
    }

    /** For each target position on one axis, the first source position under the filter and the weights from there. */
    private static final class Filter {
        final int[] first;
        final int[][] weights;
        final int maxTaps;

        Filter(int from, int to) {
            double scale = (double) from / to;
            double stretch = Math.max(1, scale);
            double reach = from == to ? 0.5 : LOBES * stretch;
            first = new int[to];
            weights = new int[to][];
            maxTaps = 2 * (int) Math.ceil(reach) + 1;
            double[] exact = new double[maxTaps];
            for (int i = 0; i < to; i++) {
                double centre = (i + 0.5) * scale;
                first[i] = Math.max(0, (int) (centre - reach + 0.5));
                weights[i] = new int[Math.min(from, (int) (centre + reach + 0.5)) - first[i]];
                double total = 0;
                for (int tap = 0; tap < weights[i].length; tap++) {
                    double x = (first[i] + tap + 0.5 - centre) / stretch;
                    exact[tap] = sinc(x) * sinc(x / LOBES);
                    total += exact[tap];
                }
                for (int tap = 0; tap < weights[i].length; tap++) {
                    weights[i][tap] = (int) Math.round(exact[tap] / total * (1 << FRACTION_BITS));
                }
            }
        }

        private static double sinc(double x) {
            return x == 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x);
        }
    }
}
