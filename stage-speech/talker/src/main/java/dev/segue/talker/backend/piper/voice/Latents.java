package dev.segue.talker.backend.piper.voice;

import java.nio.FloatBuffer;

/** A stretch of an utterance's frames, ready for the vocoder. */
public final class Latents {
    final int speaker;
    final int samplesPerFrame;
    final int from;
    final int to;
    private final float[] rows;

    Latents(Prior prior, int from, int to, float[] rows) {
        this.speaker = prior.delivery().speaker();
        this.samplesPerFrame = prior.samplesPerFrame();
        this.from = from;
        this.to = to;
        this.rows = rows;
    }

    FloatBuffer slice(int start, int end) {
        int channels = rows.length / (to - from);
        FloatBuffer slice = FloatBuffer.allocate(channels * (end - start));
        for (int channel = 0; channel < channels; channel++) {
            slice.put(rows, channel * (to - from) + start - from, end - start);
        }
        return slice.flip();
    }
}
