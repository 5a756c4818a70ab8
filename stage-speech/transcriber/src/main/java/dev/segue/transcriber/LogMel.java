package dev.segue.transcriber;

import static dev.segue.transcriber.Excerpt.SAMPLE_RATE_HZ;

import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jtransforms.fft.DoubleFFT_1D;

/** Whisper's input features, as transformers' WhisperFeatureExtractor computes them. */
public final class LogMel {

    public static final int HOP_SAMPLES = 160;

    private static final int FFT_SIZE = 400;
    private static final int BINS = FFT_SIZE / 2 + 1;
    private static final double MIN_POWER = 1e-10;

    /** Whatever lies more than 80 dB under the loudest value is raised to that level. */
    private static final float RANGE_BELS = 8;

    /** Slaney's scale is linear up to 1 kHz, which is 15 mels, and logarithmic from there. */
    private static final double KNEE_HZ = 1000;

    private static final double KNEE_MELS = 15;
    private static final double LOG_STEP = Math.log(6.4) / 27;

    private final DoubleFFT_1D fft = new DoubleFFT_1D(FFT_SIZE);
    private final double[] hann = new double[FFT_SIZE];
    /** Each band's triangle: the first bin that it covers, and its weights from there. */
    private final int[] firstBins;

    private final double[][] triangles;

    public LogMel(int bands) {
        Arrays.setAll(hann, i -> 0.5 - 0.5 * Math.cos(2 * Math.PI * i / FFT_SIZE));
        double binHz = (double) SAMPLE_RATE_HZ / FFT_SIZE;
        double stepMels = (KNEE_MELS + Math.log(SAMPLE_RATE_HZ / 2.0 / KNEE_HZ) / LOG_STEP) / (bands + 1);
        firstBins = new int[bands];
        triangles = new double[bands][];
        for (int band = 0; band < bands; band++) {
            double low = hertz(band * stepMels);
            double peak = hertz((band + 1) * stepMels);
            double high = hertz((band + 2) * stepMels);
            firstBins[band] = (int) Math.ceil(low / binHz);
            triangles[band] = IntStream.range(firstBins[band], Math.min(BINS, (int) Math.ceil(high / binHz)))
                    .mapToDouble(bin -> bin * binHz)
                    .map(hz -> Math.min((hz - low) / (peak - low), (high - hz) / (high - peak)) * 2 / (high - low))
                    .toArray();
        }
    }

    /**
     * The [bands, frames] features of {@code samples} followed by silence.
     *
     * @throws CancellationException soon after {@code stopped} turns true
     */
    public float[] compute(float[] samples, int frames, BooleanSupplier stopped) {
        float[] features = new float[triangles.length * frames];
        float loudest = (float) Math.log10(MIN_POWER);
        Arrays.fill(features, loudest);
        int soundingFrames = Math.min(frames, Math.ceilDiv(samples.length + FFT_SIZE / 2, HOP_SAMPLES));
        double[] work = new double[FFT_SIZE];
        double[] power = new double[BINS];
        for (int frame = 0; frame < soundingFrames; frame++) {
            if (stopped.getAsBoolean()) {
                throw new CancellationException();
            }
            cut(samples, frame, frames, work);
            powerSpectrum(work, power);
            for (int band = 0; band < triangles.length; band++) {
                float level = level(power, band);
                features[band * frames + frame] = level;
                loudest = Math.max(loudest, level);
            }
        }
        for (int i = 0; i < features.length; i++) {
            features[i] = (Math.max(features[i], loudest - RANGE_BELS) + 4) / 4;
        }
        return features;
    }

    /** The tapered samples centred on a frame, mirrored at both ends of the window. */
    private void cut(float[] samples, int frame, int frames, double[] into) {
        int last = frames * HOP_SAMPLES - 1;
        for (int i = 0; i < FFT_SIZE; i++) {
            int at = last - Math.abs(last - Math.abs(frame * HOP_SAMPLES - FFT_SIZE / 2 + i));
            into[i] = at < samples.length ? samples[at] * hann[i] : 0;
        }
    }

    private void powerSpectrum(double[] work, double[] power) {
        fft.realForward(work);
        power[0] = work[0] * work[0];
        power[BINS - 1] = work[1] * work[1];
        for (int bin = 1; bin < BINS - 1; bin++) {
            power[bin] = work[2 * bin] * work[2 * bin] + work[2 * bin + 1] * work[2 * bin + 1];
        }
    }

    private float level(double[] power, int band) {
        double sum = 0;
        for (int i = 0; i < triangles[band].length; i++) {
            sum += triangles[band][i] * power[firstBins[band] + i];
        }
        return (float) Math.log10(Math.max(sum, MIN_POWER));
    }

    private static double hertz(double mels) {
        return mels < KNEE_MELS ? mels * KNEE_HZ / KNEE_MELS : KNEE_HZ * Math.exp(LOG_STEP * (mels - KNEE_MELS));
    }
}
