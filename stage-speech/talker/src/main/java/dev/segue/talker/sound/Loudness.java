package dev.segue.talker.sound;

/**
 * Piper's own runner scales each sentence to its peak, which needs the whole sentence first. Here each voice has one steady gain,
 * and a limiter rounds off the rare peak that the gain takes too high.
 */
public final class Loudness {
    /** For the sample text, which is softer than prose. Prose then has the level of Piper's own, about 0.125. */
    private static final double TARGET_RMS = 0.095;

    private static final float MAX_GAIN = 10;

    /** Samples under this level pass unchanged. */
    private static final float KNEE = 0.75f;

    private Loudness() {}

    /** It keeps no state, so a phrase can be taken up at any sample. */
    public static float limit(float sample) {
        float over = Math.abs(sample) - KNEE;
        return over <= 0 ? sample : Math.copySign(KNEE + (1 - KNEE) * over / (1 - KNEE + over), sample);
    }

    /** The gain that brings a voice to the usual level, from a few seconds of it. */
    public static float gainFor(float[] samples) {
        double energy = 0;
        for (float sample : samples) {
            energy += sample * sample;
        }
        return (float) Math.min(MAX_GAIN, TARGET_RMS / Math.sqrt(energy / samples.length));
    }
}
