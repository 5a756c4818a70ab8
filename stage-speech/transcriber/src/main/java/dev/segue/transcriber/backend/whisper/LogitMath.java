package dev.segue.transcriber.backend.whisper;

import java.util.Arrays;

/** Arithmetic on a range of logits, from {@code from} up to but not including {@code to}. */
final class LogitMath {
    /** Even 50,000 terms this far below the largest add a ten-thousandth to the sum, and most of them are. */
    private static final float NEGLIGIBLE = 20;

    private LogitMath() {}

    static void forbid(float[] logits, int from, int to) {
        Arrays.fill(logits, Math.min(from, logits.length), Math.min(to, logits.length), Float.NEGATIVE_INFINITY);
    }

    static int best(float[] logits, int from, int to) {
        int best = from;
        for (int i = from + 1; i < to; i++) {
            if (logits[i] > logits[best]) {
                best = i;
            }
        }
        return best;
    }

    static double logSumExp(float[] logits, int from, int to) {
        float largest = logits[best(logits, from, to)];
        double sum = 0;
        for (int i = from; i < to; i++) {
            if (logits[i] > largest - NEGLIGIBLE) {
                sum += Math.exp(logits[i] - largest);
            }
        }
        return largest + Math.log(sum);
    }

    static double logProbability(float[] logits, int token) {
        return logits[token] - logSumExp(logits, 0, logits.length);
    }
}
