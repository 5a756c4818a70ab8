package dev.segue.talker.backend.piper.voice;

import dev.segue.talker.graph.Rows;
import java.nio.FloatBuffer;

/** A stretch of an utterance's frames, ready for the vocoder. */
final class Latents {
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
        return Rows.columns(rows, rows.length / (to - from), start - from, end - from);
    }
}
