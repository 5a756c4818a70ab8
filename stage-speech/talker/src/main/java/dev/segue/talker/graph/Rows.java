package dev.segue.talker.graph;

import java.nio.FloatBuffer;

/** Values that change with time, as a graph takes them: a row for each channel. */
public final class Rows {
    private Rows() {}

    public static FloatBuffer columns(float[] rows, int channels, int from, int to) {
        FloatBuffer slice = FloatBuffer.allocate(channels * (to - from));
        for (int channel = 0; channel < channels; channel++) {
            slice.put(rows, channel * (rows.length / channels) + from, to - from);
        }
        return slice.flip();
    }
}
