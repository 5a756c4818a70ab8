package dev.segue.talker.sound;

import java.util.Arrays;

/**
 * Shortens or lengthens speech without changing its pitch, by joining pieces of it where their waves are most alike (WSOLA).
 *
 * <p>The result starts and ends as the input does, so windows can be changed one at a time and still meet.
 */
public final class Tempo {
    /** Longer than a period of a deep voice, and shorter than a consonant. */
    private static final double HOP_S = 0.012;

    /** Anything shorter has too little to repeat, and is padded. */
    private static final int MIN_STRETCHED_HOPS = 5;

    private Tempo() {}

    /** {@code length} is at least 1. */
    public static float[] to(int length, float[] samples, int sampleRateHz) {
        if (length == samples.length) {
            return samples;
        }
        if (length > samples.length && samples.length < MIN_STRETCHED_HOPS * HOP_S * sampleRateHz) {
            return Arrays.copyOf(samples, length);
        }
        int hops = Math.max(1, (int) (length / (HOP_S * sampleRateHz)));
        float[] changed = new float[length];
        // Each hop fades from the input as it would go on into another part of it.
        int onward = 0;
        for (int hop = 0; hop < hops; hop++) {
            int from = (int) ((long) length * hop / hops);
            int size = (int) ((long) length * (hop + 1) / hops) - from;
            int aim = Math.max(0, (int) ((long) samples.length * (hop + 1) / hops) - size);
            int later = hop == hops - 1 ? aim : mostAlike(samples, onward, aim, size);
            for (int i = 0; i < size; i++) {
                float share = (i + 0.5f) / size;
                changed[from + i] = (1 - share) * samples[onward + i] + share * samples[later + i];
            }
            onward = later + size;
        }
        return changed;
    }

    /** The place within half a hop of {@code aim} whose samples best match those at {@code model}. */
    private static int mostAlike(float[] samples, int model, int aim, int size) {
        // Leaves room for this hop and the next, which may be one sample longer.
        int last = Math.min(aim + size / 2, samples.length - 2 * size - 1);
        int best = Math.min(aim, last);
        double bestScore = Double.NEGATIVE_INFINITY;
        for (int at = Math.max(0, aim - size / 2); at <= last; at++) {
            float product = 0;
            float energy = Float.MIN_NORMAL;
            for (int i = 0; i < size; i++) {
                product += samples[model + i] * samples[at + i];
                energy += samples[at + i] * samples[at + i];
            }
            double score = product / Math.sqrt(energy);
            if (score > bestScore) {
                best = at;
                bestScore = score;
            }
        }
        return best;
    }
}
