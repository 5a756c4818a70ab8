package dev.segue.text.gguf;

import java.nio.ByteBuffer;

/** How a tensor's values are stored. */
enum TensorType {
    F32,
    F16,
    /** Blocks of 32 signed bytes, each block after the float16 that scales it. */
    Q8_0;

    private static final int BLOCK = 32;

    /** Q8_0, unless its blocks do not divide the rows. */
    static TensorType forMatrix(int columns) {
        return columns % BLOCK == 0 ? Q8_0 : F16;
    }

    int ggmlType() {
        return switch (this) {
            case F32 -> 0;
            case F16 -> 1;
            case Q8_0 -> 8;
        };
    }

    int rowBytes(int columns) {
        return switch (this) {
            case F32 -> columns * Float.BYTES;
            case F16 -> columns * Short.BYTES;
            case Q8_0 -> columns / BLOCK * (Short.BYTES + BLOCK);
        };
    }

    /** Appends {@code count} values, from {@code start} on, to the little-endian {@code out}. */
    void encode(float[] values, int start, int count, ByteBuffer out) {
        for (int i = start; i < start + count; i += this == Q8_0 ? BLOCK : 1) {
            switch (this) {
                case F32 -> out.putFloat(values[i]);
                case F16 -> out.putShort(Float.floatToFloat16(values[i]));
                case Q8_0 -> quantize(values, i, out);
            }
        }
    }

    private static void quantize(float[] values, int start, ByteBuffer out) {
        float largest = 0;
        for (int i = start; i < start + BLOCK; i++) {
            largest = Math.max(largest, Math.abs(values[i]));
        }
        float scale = largest / Byte.MAX_VALUE;
        float inverse = scale == 0 ? 0 : 1 / scale;
        out.putShort(Float.floatToFloat16(scale));
        for (int i = start; i < start + BLOCK; i++) {
            // Halves round away from zero, as in ggml, so that the bytes are those of its own converter.
            double scaled = values[i] * inverse;
            out.put((byte) (int) (scaled + Math.copySign(0.5, scaled)));
        }
    }
}
