package dev.segue.gateway.sound;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.segue.media.Pcm16;
import dev.segue.v1.Pcm;
import dev.segue.v1.Recording;
import java.util.Comparator;
import java.util.stream.LongStream;

/** The latest stretch of a signal. Places count samples from its first, and whatever is not held reads as silence. */
public final class Reel {
    public static final int RATE_HZ = 16_000;
    public static final int SAMPLES_PER_MS = RATE_HZ / 1000;

    /** Longer than the closure of a consonant. */
    private static final int GAP_SAMPLES = 80 * SAMPLES_PER_MS;

    private short[] steps = new short[0];

    /** The place of {@code steps[0]}. */
    private long origin;

    private long start;
    private long end;

    public long end() {
        return end;
    }

    public long bytes() {
        return (long) steps.length * Short.BYTES;
    }

    public void append(float[] samples) {
        if (end - origin + samples.length > steps.length) {
            resize(samples.length);
        }
        for (float sample : samples) {
            steps[(int) (end++ - origin)] = Pcm16.step(sample);
        }
    }

    public void dropBefore(long place) {
        start = Math.clamp(place, start, end);
        if (end - start < steps.length / 4) {
            resize(0);
        }
    }

    /** Makes it end there, by cutting it or by adding silence. */
    void endAt(long place) {
        if (place <= start || start == end) {
            origin = place;
            start = place;
            end = place;
        } else if (place > end) {
            append(new float[(int) (place - end)]);
        } else {
            end = place;
        }
    }

    public float[] read(long from, long to) {
        float[] samples = new float[(int) (to - from)];
        for (long place = Math.max(from, start); place < Math.min(to, end); place++) {
            samples[(int) (place - from)] = Pcm16.sample(steps[(int) (place - origin)]);
        }
        return samples;
    }

    public ByteString pcm(long from, long to) {
        return UnsafeByteOperations.unsafeWrap(Pcm16.encode(read(from, to)));
    }

    public Recording recording(long from, long to) {
        return Recording.newBuilder()
                .setPcm(Pcm.newBuilder().setData(pcm(from, to)).setSampleRateHz(RATE_HZ))
                .build();
    }

    /** The middle of the quietest moment between two places. */
    public long quietest(long from, long to) {
        return LongStream.iterate(from, place -> place + GAP_SAMPLES <= to, place -> place + GAP_SAMPLES / 8)
                        .boxed()
                        .min(Comparator.comparingDouble(place -> levelDb(read(place, place + GAP_SAMPLES))))
                        .orElse(from)
                + GAP_SAMPLES / 2;
    }

    /** Against full scale, and at least -100. */
    static double levelDb(float[] samples) {
        double squares = 0;
        for (float sample : samples) {
            squares += sample * sample;
        }
        return 10 * Math.log10(squares / samples.length + 1e-10);
    }

    /** An open microphone holds as much from one minute to the next, so it keeps its array. */
    private void resize(int more) {
        int held = (int) (end - start);
        boolean suits = held + more + held / 4 <= steps.length && held >= steps.length / 4;
        short[] moved = suits ? steps : new short[held + more + held / 2];
        System.arraycopy(steps, (int) (start - origin), moved, 0, held);
        steps = moved;
        origin = start;
    }
}
