package dev.segue.media;

import java.util.Arrays;
import java.util.OptionalInt;
import org.jtransforms.fft.FloatFFT_1D;

/**
 * Finds a sound within what was played, by cross-correlation with the phase transform. Whitening both signals leaves a
 * sharp peak where a loudspeaker's direct sound lies, in any room, and none for other speech in the same voice.
 */
public final class EchoFinder {
    /** The two signals together may have this many samples. */
    public static final int SIZE = 16_384;

    /** A steady sound matches at each of its periods, and noise everywhere a little. An echo stands out alone by this much. */
    private static final double PROMINENCE = 1.5;

    /** At 8 kHz: the peak's own width, and the time in which a room's first reflections follow it. */
    private static final int PEAK_LAGS = 8;

    private static final int REFLECTION_LAGS = 480;

    private static final FloatFFT_1D FFT = new FloatFFT_1D(SIZE);

    private EchoFinder() {}

    /** Where in {@code played} the sound begins, if it is there. */
    public static OptionalInt find(float[] sound, float[] played) {
        float[] product = spectrum(played);
        float[] other = spectrum(sound);
        product[0] = 0;
        product[1] = 0;
        for (int i = 2; i < SIZE; i += 2) {
            float real = product[i] * other[i] + product[i + 1] * other[i + 1];
            float imaginary = product[i + 1] * other[i] - product[i] * other[i + 1];
            float size = (float) Math.sqrt(real * real + imaginary * imaginary) + Float.MIN_NORMAL;
            product[i] = real / size;
            product[i + 1] = imaginary / size;
        }
        FFT.realInverse(product, true);
        int best = 0;
        int lags = played.length - sound.length + 1;
        for (int lag = 0; lag < lags; lag++) {
            best = Math.abs(product[lag]) > Math.abs(product[best]) ? lag : best;
        }
        float rival = 0;
        for (int lag = 0; lag < lags; lag++) {
            // A sound that is heard later lies earlier in what was played.
            rival = lag > best + PEAK_LAGS || lag < best - REFLECTION_LAGS
                    ? Math.max(rival, Math.abs(product[lag]))
                    : rival;
        }
        return Math.abs(product[best]) > PROMINENCE * rival ? OptionalInt.of(best) : OptionalInt.empty();
    }

    /** Abrupt ends would match each other, so they are faded. */
    private static float[] spectrum(float[] samples) {
        float[] padded = Arrays.copyOf(samples, SIZE);
        int fade = Math.min(64, samples.length / 2);
        for (int i = 0; i < fade; i++) {
            padded[i] *= (float) i / fade;
            padded[samples.length - 1 - i] *= (float) i / fade;
        }
        FFT.realForward(padded);
        return padded;
    }
}
