package dev.segue.media;

import org.jtransforms.fft.FloatFFT_1D;

/** The spectrum of the latest 40 ms of a signal, taken every 10 ms, and what voice detection reads from it. */
final class Spectrum {
    static final int HOP_MS = 10;

    /** Three periods of a low voice, which is what it takes to separate its harmonics. */
    static final int WINDOW_MS = 40;

    static final int BIN_HZ = 1000 / WINDOW_MS;

    /** Each is wide enough for noise to hold steady in it. Below them lie rumble and mains hum. */
    private static final int[] BAND_EDGES_HZ = {150, 450, 800, 1200, 1700, 2400, 3200, 4000, 5500, 7500};

    static final int BANDS = BAND_EDGES_HZ.length - 1;

    /** Just above the rounding noise of 16-bit audio, so that digital silence and a flickering last bit are alike. */
    private static final double SILENT_BIN_DB = -112;

    private static final float SILENT_BIN = (float) Math.pow(10, SILENT_BIN_DB / 20);

    private final FloatFFT_1D fft;
    private final float[] taper;
    private final float[] work;
    private final float[] magnitudes = new float[BAND_EDGES_HZ[BANDS] / BIN_HZ];

    /** The rate must be a multiple of 100 Hz, and 8 kHz or more. */
    Spectrum(int sampleRateHz) {
        if (sampleRateHz < 8000 || sampleRateHz % (1000 / HOP_MS) != 0) {
            throw new IllegalArgumentException(
                    "Voice detection needs a multiple of 100 Hz from 8000 up, not " + sampleRateHz);
        }
        int size = sampleRateHz / BIN_HZ;
        fft = new FloatFFT_1D(size);
        work = new float[size];
        taper = new float[size];
        // Hann, scaled so that the squared magnitudes add up to the signal's mean square.
        double scale = Math.sqrt(16.0 / 3) / size;
        for (int i = 0; i < size; i++) {
            taper[i] = (float) (scale * (0.5 - 0.5 * Math.cos(2 * Math.PI * i / size)));
        }
    }

    int windowSamples() {
        return taper.length;
    }

    int hopSamples() {
        return taper.length * HOP_MS / WINDOW_MS;
    }

    /** Moves to the window that starts at {@code offset}. */
    void analyse(float[] samples, int offset) {
        for (int i = 0; i < work.length; i++) {
            work[i] = samples[offset + i] * taper[i];
        }
        fft.realForward(work);
        for (int bin = 1; bin < magnitudes.length; bin++) {
            float power =
                    2 * bin < work.length ? work[2 * bin] * work[2 * bin] + work[2 * bin + 1] * work[2 * bin + 1] : 0;
            magnitudes[bin] = Math.max(SILENT_BIN, (float) Math.sqrt(power));
        }
    }

    /** Each bin's magnitude, never zero. The array is overwritten by the next window. */
    float[] magnitudes() {
        return magnitudes;
    }

    /** The mean magnitude in each band, in decibels. */
    float[] bandsDb() {
        float[] bands = new float[BANDS];
        for (int band = 0; band < BANDS; band++) {
            int from = BAND_EDGES_HZ[band] / BIN_HZ;
            int to = BAND_EDGES_HZ[band + 1] / BIN_HZ;
            float sum = 0;
            for (int bin = from; bin < to; bin++) {
                sum += magnitudes[bin];
            }
            bands[band] = (float) (20 * Math.log10(sum / (to - from)));
        }
        return bands;
    }
}
