package dev.segue.talker.planned;

import dev.segue.models.onnx.RunControl;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A phrase's takes end to end, read a window at a time at the voice's own rate. */
final class Track {
    /**
     * Takes are planned apart, so their waves do not meet. A fade this long on each side removes the click, and is
     * shorter than one period of the voice's pitch.
     */
    private static final double FADE_S = 0.003;

    /** 40 dB under full scale: above a voice's breath and hiss, and under its softest consonants. */
    private static final float AUDIBLE = 0.01f;

    private final List<Take> takes;
    private final int fadeSamples;
    private int take;
    private int window;

    /** How far the current take has been read. */
    private long position;

    private long trimmed;
    private float @Nullable [] held;

    Track(List<Take> takes, int sampleRateHz) {
        this.takes = takes.stream().filter(each -> each.windowCount() > 0).toList();
        this.fadeSamples = (int) (FADE_S * sampleRateHz);
    }

    /** Before any reading, drops the silence before the first word and returns its length. This vocodes that far. */
    long trimSilence(RunControl control) {
        if (takes.isEmpty()) {
            return 0;
        }
        Take first = takes.getFirst();
        while (held == null && window < first.windowCount()) {
            float[] samples = first.window(window, control);
            int onset = 0;
            while (onset < samples.length && Math.abs(samples[onset]) < AUDIBLE) {
                onset++;
            }
            boolean reachesNextWord =
                    position + samples.length >= first.spans().getFirst().end();
            if (onset < samples.length || reachesNextWord) {
                int from = onset < samples.length ? Math.max(0, onset - fadeSamples) : 0;
                held = Arrays.copyOfRange(samples, from, samples.length);
                position += from;
            } else {
                position += samples.length;
                window++;
            }
        }
        trimmed = position;
        return trimmed;
    }

    boolean hasNext() {
        return take < takes.size();
    }

    /** Whether the next window has been made already. */
    boolean isReady() {
        return held != null;
    }

    int nextLength() {
        return held != null ? held.length : takes.get(take).windowLength(window);
    }

    float[] next(RunControl control) {
        Take current = takes.get(take);
        float[] samples = held != null ? held : current.window(window, control);
        long start = take == 0 ? trimmed : 0;
        long end = current.length();
        for (int i = 0; i < samples.length; i++) {
            long fromEdge = Math.min(position + i - start, end - 1 - position - i);
            if (fromEdge < fadeSamples) {
                samples[i] *= (float) fromEdge / fadeSamples;
            }
        }
        skip();
        return samples;
    }

    /** Passes over the next window without making it. */
    void skip() {
        position += nextLength();
        held = null;
        if (++window == takes.get(take).windowCount()) {
            takes.get(take++).release();
            window = 0;
            position = 0;
        }
    }
}
