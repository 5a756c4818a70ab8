package dev.segue.text.gguf;

import dev.segue.models.Tensor;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntUnaryOperator;

/**
 * One tensor of the GGUF file, and where its values come from.
 *
 * @param rows 1 for a vector
 * @param rotaryHead the size of a head if the values feed rotary embeddings, else 0
 */
record Weight(String name, Values values, int rows, int columns, TensorType encoding, int rotaryHead) {
    /** Reads as {@link Tensor#read(long, float[], int)} does. */
    interface Values {
        void read(long firstElement, float[] into, int count);
    }

    private static final int ROWS_PER_READ = 64;

    static Weight vector(String name, Tensor tensor, int size) {
        return new Weight(name, tensor.expect(size)::read, 1, size, TensorType.F32, 0);
    }

    static Weight vector(String name, float[] values) {
        Values source = (first, into, count) -> System.arraycopy(values, (int) first, into, 0, count);
        return new Weight(name, source, 1, values.length, TensorType.F32, 0);
    }

    static Weight matrix(String name, Tensor tensor, int rows, int columns) {
        return new Weight(name, tensor.expect(rows, columns)::read, rows, columns, TensorType.forMatrix(columns), 0);
    }

    /** The checkpoint rotates each half of a head against the other; llama.cpp rotates neighbours. */
    Weight withNeighboursPaired(int headSize) {
        return new Weight(name, values, rows, columns, encoding, headSize);
    }

    long bytes() {
        return (long) rows * encoding.rowBytes(columns);
    }

    void writeTo(OutputStream out) throws IOException {
        boolean vector = rows == 1;
        // A vector is reordered as a matrix of one column is.
        int height = vector ? columns : rows;
        int width = vector ? 1 : columns;
        int group = rotaryHead > 0 ? rotaryHead : ROWS_PER_READ;
        IntUnaryOperator sourceRow = rotaryHead > 0 ? row -> row / 2 + row % 2 * (rotaryHead / 2) : row -> row;
        float[] read = new float[group * width];
        ByteBuffer encoded =
                ByteBuffer.allocate(group * encoding.rowBytes(width)).order(ByteOrder.LITTLE_ENDIAN);
        for (int first = 0; first < height; first += group) {
            int count = Math.min(group, height - first);
            values.read((long) first * width, read, count * width);
            encoded.clear();
            for (int row = 0; row < count; row++) {
                encoding.encode(read, sourceRow.applyAsInt(row) * width, width, encoded);
            }
            out.write(encoded.array(), 0, encoded.position());
        }
        out.write(new byte[GgufWriter.paddingAfter(bytes())]);
    }
}
