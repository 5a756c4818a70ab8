package dev.segue.media;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ShortBuffer;

/** Converts between little-endian 16-bit PCM and samples in -1..1. PCM survives the round trip exactly. */
public final class Pcm16 {
    public static final int BYTES_PER_SAMPLE = 2;

    private static final float FULL_SCALE = 32768f;

    private Pcm16() {}

    /** The nearest step, or the last for a sample that is out of range. */
    public static short step(float sample) {
        return (short) Math.clamp(Math.round(sample * FULL_SCALE), Short.MIN_VALUE, Short.MAX_VALUE);
    }

    public static float sample(short step) {
        return step / FULL_SCALE;
    }

    /** Writes each sample as its {@link #step}. */
    public static byte[] encode(float[] samples) {
        return encode(samples, 0, samples.length);
    }

    /** As {@link #encode(float[])}, for {@code count} samples from {@code offset}. */
    public static byte[] encode(float[] samples, int offset, int count) {
        ByteBuffer pcm = ByteBuffer.allocate(count * BYTES_PER_SAMPLE).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = offset; i < offset + count; i++) {
            pcm.putShort(step(samples[i]));
        }
        return pcm.array();
    }

    /** Decodes whole samples; an odd number of bytes is an {@link IllegalArgumentException}. */
    public static float[] decode(byte[] pcm) {
        return decode(ByteBuffer.wrap(pcm));
    }

    /** As {@link #decode(byte[])}, for the buffer's remaining bytes. Its position does not move. */
    public static float[] decode(ByteBuffer pcm) {
        requireWholeSamples(pcm.remaining());
        ShortBuffer steps = pcm.slice().order(ByteOrder.LITTLE_ENDIAN).asShortBuffer();
        float[] samples = new float[steps.remaining()];
        for (int i = 0; i < samples.length; i++) {
            samples[i] = sample(steps.get(i));
        }
        return samples;
    }

    static void requireWholeSamples(long bytes) {
        if (bytes % BYTES_PER_SAMPLE != 0) {
            throw new IllegalArgumentException("16-bit PCM has an even number of bytes, but this has " + bytes);
        }
    }
}
