package dev.segue.transcriber;

import java.util.Arrays;

/**
 * A stretch of a recording that fits one window, with the quiet at its ends cut off.
 *
 * @param start where it begins in the recording, in samples at 16 kHz. Negative if silence was put before it
 * @param voiced whether a voice was recognised in it, as opposed to a whisper or passing noises
 */
@SuppressWarnings("ArrayRecordComponent") // The samples are never changed, and excerpts are never compared.
public record Excerpt(long start, float[] samples, boolean voiced) {
    public static final int SAMPLE_RATE_HZ = 16_000;

    public long end() {
        return start + samples.length;
    }

    public Excerpt first(int count) {
        return new Excerpt(start, Arrays.copyOf(samples, count), voiced);
    }
}
