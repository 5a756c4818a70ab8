package dev.segue.transcriber;

import dev.segue.media.AudioFormat;
import dev.segue.media.AudioReader;
import dev.segue.media.Pcm16;
import java.nio.ByteBuffer;

/** Loads FFmpeg and finds the speech in a file, so that the first caller does not wait for libraries or the JIT. */
public final class TapeWarmUp {
    private static final int FILE_RATE_HZ = 24_000;
    private static final int LENGTH_S = 3;

    private TapeWarmUp() {}

    public static void run() {
        byte[] file = AudioFormat.WAV.encode(Pcm16.encode(syllables(FILE_RATE_HZ)), FILE_RATE_HZ);
        try (AudioReader reader =
                AudioReader.ofFile(ByteBuffer.wrap(file), Excerpt.SAMPLE_RATE_HZ, LENGTH_S, () -> false)) {
            new Tape(reader, 2 * LENGTH_S * Excerpt.SAMPLE_RATE_HZ).peek();
        }
    }

    /** A sawtooth that swells and fades four times a second. */
    public static float[] syllables(int rateHz) {
        float[] samples = new float[LENGTH_S * rateHz];
        for (int i = 0; i < samples.length; i++) {
            double timeS = (double) i / rateHz;
            samples[i] = (float) ((150 * timeS % 1 - 0.5) * Math.max(0, Math.sin(8 * Math.PI * timeS)));
        }
        return samples;
    }
}
