package dev.segue.transcriber;

import java.util.Arrays;

/**
 * A stretch of a recording that fits one window, with the quiet at its ends cut off.
 *
 * @param start where it begins in the recording, in samples at 16 kHz. Negative if silence was put before it
 * @param voiced whether a voice was recognised in it, as opposed to a whisper or passing noises
 */
@SuppressWarnings("ArrayRecordComponent") // The samples are never changed, and excerpts are never compared.
record Excerpt(long start, float[] samples, boolean voiced) {
    long end() {
        return start + samples.length;
    }

    Excerpt upTo(int position) {
        return new Excerpt(start, Arrays.copyOf(samples, position * WhisperModel.SAMPLES_PER_POSITION), voiced);
    }

    /** Its length in the encoder's positions, which are also the steps of Whisper's times. */
    int positions() {
        return Math.ceilDiv(samples.length, WhisperModel.SAMPLES_PER_POSITION);
    }
}
