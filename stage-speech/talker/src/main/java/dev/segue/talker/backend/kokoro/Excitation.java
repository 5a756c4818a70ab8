package dev.segue.talker.backend.kokoro;

import dev.segue.talker.Synthesiser;
import dev.segue.talker.planned.Delivery;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import tools.jackson.databind.JsonNode;

/**
 * What the vocoder shapes into speech: the harmonics of the pitch where there is voice, and noise. The published graph
 * leaves out the noise that the model was trained with. Here a sample's noise depends on the seed and its place alone.
 */
final class Excitation {
    /** The magnitude and then the phase of each bin of a short transform. */
    static final int CHANNELS = 22;

    private static final int BINS = CHANNELS / 2;
    private static final int SPAN = 20;
    private static final int HOP = 5;
    private static final int FRAME = KokoroModel.SAMPLES_PER_FRAME;

    static final int COLUMNS_PER_FRAME = FRAME / HOP;

    private static final double VOICED_HZ = 10;
    private static final double HARMONIC_LEVEL = 0.1;
    private static final double VOICED_NOISE = 0.003;
    private static final double UNVOICED_NOISE = HARMONIC_LEVEL / 3;
    private static final double[][] COSINES = basis(StrictMath::cos);
    private static final double[][] SINES = basis(angle -> -StrictMath.sin(angle));

    /** How the harmonics are mixed, from the lowest. */
    record Mix(List<Double> weights, double bias) {
        static Mix of(JsonNode json) {
            return new Mix(
                    json.required("weights")
                            .valueStream()
                            .map(JsonNode::asDouble)
                            .toList(),
                    json.required("bias").asDouble());
        }
    }

    private final Mix mix;
    private final float[] pitchHz;
    private final Delivery delivery;

    /** Of the fundamental, at the middle of each frame. */
    private final double[] cycles;

    Excitation(Mix mix, float[] pitchHz, Delivery delivery) {
        this.mix = mix;
        this.pitchHz = pitchHz;
        this.delivery = delivery;
        cycles = new double[pitchHz.length];
        for (int frame = 0; frame < cycles.length; frame++) {
            cycles[frame] =
                    (frame == 0 ? 0 : cycles[frame - 1]) + (double) pitchHz[frame] * FRAME / Synthesiser.RATE_HZ;
        }
    }

    /** A row for each channel, with one column more than these frames have. */
    float[] spectrum(int from, int to) {
        double[] wave = new double[(to - from + 2) * FRAME];
        for (int frame = Math.max(0, from - 1); frame <= Math.min(to, pitchHz.length - 1); frame++) {
            sound(frame, wave, (frame - from + 1) * FRAME);
        }
        int columns = (to - from) * COLUMNS_PER_FRAME + 1;
        float[] rows = new float[CHANNELS * columns];
        for (int column = 0; column < columns; column++) {
            int start = FRAME + column * HOP - SPAN / 2;
            for (int bin = 0; bin < BINS; bin++) {
                double real = 0;
                double imaginary = 0;
                for (int i = 0; i < SPAN; i++) {
                    real += wave[start + i] * COSINES[bin][i];
                    imaginary += wave[start + i] * SINES[bin][i];
                }
                rows[bin * columns + column] = (float) Math.sqrt(real * real + imaginary * imaginary);
                // The outer bins are real, and a rounding error must not turn their phase from pi to minus pi.
                rows[(BINS + bin) * columns + column] =
                        (float) StrictMath.atan2(bin % (BINS - 1) == 0 ? 0 : imaginary, real);
            }
        }
        return rows;
    }

    private void sound(int frame, double[] wave, int at) {
        boolean voiced = pitchHz[frame] > VOICED_HZ;
        // Each harmonic has noise of its own, and their mix is one noise of this spread.
        double spread = (voiced ? VOICED_NOISE : UNVOICED_NOISE)
                * Math.sqrt(mix.weights().stream()
                        .mapToDouble(weight -> weight * weight)
                        .sum());
        var noise = new SplittableRandom(delivery.part(frame).seed());
        for (int i = 0; i < FRAME; i++) {
            double harmonics = voiced ? harmonics(frame + (i + 0.5) / FRAME - 0.5) : 0;
            wave[at + i] = StrictMath.tanh(mix.bias() + HARMONIC_LEVEL * harmonics + spread * noise.nextGaussian());
        }
    }

    private double harmonics(double frames) {
        double place = Math.clamp(frames, 0, cycles.length - 1);
        int before = (int) place;
        double angle = Math.TAU
                * ((cycles[before]
                                + (place - before) * (cycles[Math.min(before + 1, cycles.length - 1)] - cycles[before]))
                        % 1);
        double twiceCosine = 2 * StrictMath.cos(angle);
        double lower = 0;
        double sine = StrictMath.sin(angle);
        double sum = 0;
        for (double weight : mix.weights()) {
            sum += weight * sine;
            double higher = twiceCosine * sine - lower;
            lower = sine;
            sine = higher;
        }
        return sum;
    }

    /** Under a Hann window. */
    private static double[][] basis(DoubleUnaryOperator wave) {
        double[][] basis = new double[BINS][SPAN];
        for (int bin = 0; bin < BINS; bin++) {
            for (int i = 0; i < SPAN; i++) {
                basis[bin][i] =
                        (1 - StrictMath.cos(Math.TAU * i / SPAN)) / 2 * wave.applyAsDouble(Math.TAU * bin * i / SPAN);
            }
        }
        return basis;
    }
}
