package dev.segue.media;

/**
 * Averages channels, since FFmpeg's own mix needs to know where each loudspeaker stands. A channel that is wired in
 * opposite phase would cancel the others, so it is turned over first.
 */
final class Downmix {
    /** Microphones that are merely apart are seldom this opposed, and lose little if they are taken to be. */
    private static final double OPPOSED = -0.5;

    private final int channels;
    private final double memorySamples;

    /** For each channel, fading sums: its energy, that of the mix of those before it, and their product. */
    private final double[][] sums;

    Downmix(int channels, int rateHz) {
        this.channels = channels;
        this.memorySamples = 2.0 * rateHz;
        this.sums = new double[channels][3];
    }

    float[] mono(float[] interleaved) {
        float[] mix = new float[interleaved.length / channels];
        for (int channel = 0; channel < channels; channel++) {
            int sign = channel > 0 && opposes(mix, interleaved, channel) ? -1 : 1;
            for (int i = 0; i < mix.length; i++) {
                mix[i] += sign * sample(interleaved, i, channel);
            }
        }
        for (int i = 0; i < mix.length; i++) {
            mix[i] /= (float) channels;
        }
        return mix;
    }

    private boolean opposes(float[] mix, float[] interleaved, int channel) {
        double[] sum = sums[channel];
        double kept = Math.exp(-mix.length / memorySamples);
        for (int index = 0; index < sum.length; index++) {
            sum[index] *= kept;
        }
        for (int i = 0; i < mix.length; i++) {
            float own = sample(interleaved, i, channel);
            sum[0] += own * own;
            sum[1] += mix[i] * mix[i];
            sum[2] += own * mix[i];
        }
        return sum[2] < OPPOSED * Math.sqrt(sum[0] * sum[1]);
    }

    /** A file of floats may hold anything. */
    private float sample(float[] interleaved, int index, int channel) {
        float value = interleaved[index * channels + channel];
        return Float.isNaN(value) ? 0 : Math.clamp(value, -1f, 1f);
    }
}
