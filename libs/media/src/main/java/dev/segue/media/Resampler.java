package dev.segue.media;

import java.math.BigInteger;
import java.util.Arrays;

/**
 * Changes the sample rate of mono audio with a Kaiser-windowed sinc filter.
 *
 * <p>Output sample {@code n} lies at input position {@code n * fromHz / toHz}, so nothing is delayed. The output is the
 * same to the bit on every machine and however the input is cut into chunks. A resampler is immutable and takes a
 * millisecond or so to make: keep one for each pair of rates, and open a {@link Stream} for each signal.
 */
public final class Resampler {
    /** With this window, 24 zero crossings a side give a transition band of a fifth of the lower Nyquist frequency. */
    private static final int ZERO_CROSSINGS = 24;

    /** About 80 dB of rejection. */
    private static final double KAISER_BETA = 7.9;

    /** The cut-off, as a share of the lower Nyquist frequency, which puts the transition band just under it. */
    private static final double CUTOFF = 0.93;

    /** Bounds the table for rates with no large common divisor. Every pair of usual rates needs fewer. */
    private static final int MAX_PHASES = 1024;

    static final int MIN_RATE_HZ = 1_000;
    static final int MAX_RATE_HZ = 768_000;

    private final int up;
    private final int down;
    /** Input samples that the filter reads on each side of an output sample. */
    private final int reach;

    private final float[][] phases;

    /** Both rates must lie between 1 and 768 kHz. Equal rates pass the samples through unchanged. */
    public Resampler(int fromHz, int toHz) {
        this(fromHz, toHz, ZERO_CROSSINGS);
    }

    private Resampler(int fromHz, int toHz, int zeroCrossings) {
        if (Math.min(fromHz, toHz) < MIN_RATE_HZ || Math.max(fromHz, toHz) > MAX_RATE_HZ) {
            throw new IllegalArgumentException("Cannot resample from %d Hz to %d Hz: rates run from %d to %d Hz"
                    .formatted(fromHz, toHz, MIN_RATE_HZ, MAX_RATE_HZ));
        }
        int divisor = BigInteger.valueOf(fromHz).gcd(BigInteger.valueOf(toHz)).intValueExact();
        up = toHz / divisor;
        down = fromHz / divisor;
        double cutoff = CUTOFF * Math.min(1, (double) toHz / fromHz);
        reach = (int) Math.ceil(zeroCrossings / cutoff);
        phases = new float[Math.min(up, MAX_PHASES)][];
        Arrays.setAll(phases, phase -> taps((double) phase / phases.length, cutoff, reach));
    }

    /** For speech that only a model will hear. It takes half the time, and its transition band is twice as wide. */
    public static Resampler quick(int fromHz, int toHz) {
        return new Resampler(fromHz, toHz, ZERO_CROSSINGS / 2);
    }

    /** How many samples come out in all when {@code inputSamples} go in. */
    public long outputLength(long inputSamples) {
        return Math.ceilDiv(inputSamples * up, down);
    }

    /** Resamples a whole signal. */
    public float[] resample(float[] samples) {
        Stream stream = stream();
        float[] head = stream.push(samples);
        float[] tail = stream.finish();
        float[] whole = Arrays.copyOf(head, head.length + tail.length);
        System.arraycopy(tail, 0, whole, head.length, tail.length);
        return whole;
    }

    /** Starts a signal that arrives in chunks. */
    public Stream stream() {
        return new Stream();
    }

    /** One signal on its way through, with silence before and after it. Not thread-safe. */
    public final class Stream {
        /** The input that later output still needs. Its last sample is number {@code received - 1}. */
        private float[] held = new float[reach];

        private long received;
        private long produced;
        private boolean finished;

        private Stream() {}

        /** Takes the next chunk and returns the output that it completes, which trails it by a millisecond or two. */
        public float[] push(float[] samples) {
            return push(samples, 0, samples.length);
        }

        /** As {@link #push(float[])}, for {@code count} samples from {@code offset}. */
        public float[] push(float[] samples, int offset, int count) {
            if (finished) {
                throw new IllegalStateException("The stream is finished");
            }
            if (up == down) {
                return Arrays.copyOfRange(samples, offset, offset + count);
            }
            float[] input = Arrays.copyOf(held, held.length + count);
            System.arraycopy(samples, offset, input, held.length, count);
            received += count;
            long inputStart = received - input.length;

            float[] output = new float[Math.toIntExact(outputLength(Math.max(0, received - reach)) - produced)];
            for (int first = 0; first < Math.min(up, output.length); first++) {
                long position = (produced + first) * down;
                float[] taps = phases[(int) (position % up * phases.length / up)];
                filter(taps, input, (int) (position / up - reach + 1 - inputStart), output, first);
            }
            produced += output.length;
            held = Arrays.copyOfRange(input, Math.max(0, input.length - 2 * reach), input.length);
            return output;
        }

        /** Ends the signal and returns the rest of the output. */
        public float[] finish() {
            float[] rest = push(new float[up == down ? 0 : reach]);
            finished = true;
            return rest;
        }
    }

    /**
     * Makes the outputs that share these taps: every {@code up}th from {@code to}, of every {@code down}th input from
     * {@code from}. Four are made at once, because the JIT may not reorder a sum, and one alone waits on each addition.
     */
    private void filter(float[] taps, float[] input, int from, float[] output, int to) {
        for (; to + 3 * up < output.length; to += 4 * up, from += 4 * down) {
            float a = 0;
            float b = 0;
            float c = 0;
            float d = 0;
            for (int i = 0; i < taps.length; i++) {
                a += taps[i] * input[from + i];
                b += taps[i] * input[from + down + i];
                c += taps[i] * input[from + 2 * down + i];
                d += taps[i] * input[from + 3 * down + i];
            }
            output[to] = a;
            output[to + up] = b;
            output[to + 2 * up] = c;
            output[to + 3 * up] = d;
        }
        for (; to < output.length; to += up, from += down) {
            float sum = 0;
            for (int i = 0; i < taps.length; i++) {
                sum += taps[i] * input[from + i];
            }
            output[to] = sum;
        }
    }

    /** The filter for an output that lies {@code fraction} past an input sample, scaled to leave a constant as it is. */
    private static float[] taps(double fraction, double cutoff, int reach) {
        double[] exact = new double[2 * reach];
        double sum = 0;
        for (int i = 0; i < exact.length; i++) {
            double distance = i - reach + 1 - fraction;
            double angle = Math.PI * cutoff * distance;
            double edge = distance / reach;
            exact[i] = (angle == 0 ? 1 : StrictMath.sin(angle) / angle)
                    * besselI0(KAISER_BETA * Math.sqrt(1 - edge * edge));
            sum += exact[i];
        }
        float[] taps = new float[exact.length];
        for (int i = 0; i < taps.length; i++) {
            taps[i] = (float) (exact[i] / sum);
        }
        return taps;
    }

    private static double besselI0(double x) {
        double sum = 1;
        double term = 1;
        for (int k = 1; term > 1e-10 * sum; k++) {
            term *= x * x / (4.0 * k * k);
            sum += term;
        }
        return sum;
    }
}
