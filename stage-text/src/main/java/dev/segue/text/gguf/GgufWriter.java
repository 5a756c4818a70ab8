package dev.segue.text.gguf;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The start of a GGUF file, version 3: its metadata, and where each tensor's data will stand. */
final class GgufWriter {
    /** The format's default. The data, and each tensor in it, starts at a multiple of this. */
    private static final int ALIGNMENT = 32;

    // The format's numbers for the types of metadata.
    private static final int UINT32 = 4;
    private static final int INT32 = 5;
    private static final int FLOAT32 = 6;
    private static final int BOOL = 7;
    private static final int STRING = 8;
    private static final int ARRAY = 9;

    private final LittleEndian metadata = new LittleEndian();
    private final LittleEndian tensors = new LittleEndian();
    private int keyCount;
    private int tensorCount;
    private long dataBytes;

    static int paddingAfter(long bytes) {
        return Math.floorMod(-bytes, ALIGNMENT);
    }

    void putInt(String key, int value) {
        key(key, UINT32).int32(value);
    }

    void putFloat(String key, float value) {
        key(key, FLOAT32).int32(Float.floatToIntBits(value));
    }

    void putBoolean(String key, boolean value) {
        key(key, BOOL).write(value ? 1 : 0);
    }

    void putString(String key, String value) {
        key(key, STRING).string(value);
    }

    void putStrings(String key, List<String> values) {
        key(key, ARRAY).int32(STRING).int64(values.size());
        values.forEach(metadata::string);
    }

    void putInts(String key, int[] values) {
        key(key, ARRAY).int32(INT32).int64(values.length);
        for (int value : values) {
            metadata.int32(value);
        }
    }

    /** Tensors' data must follow the header in the order in which they were declared, each padded. */
    void declare(Weight weight) {
        tensors.string(weight.name());
        // Innermost dimension first.
        if (weight.rows() == 1) {
            tensors.int32(1).int64(weight.columns());
        } else {
            tensors.int32(2).int64(weight.columns()).int64(weight.rows());
        }
        tensors.int32(weight.encoding().ggmlType()).int64(dataBytes);
        dataBytes += weight.bytes() + paddingAfter(weight.bytes());
        tensorCount++;
    }

    long dataBytes() {
        return dataBytes;
    }

    void writeTo(OutputStream out) throws IOException {
        LittleEndian start = new LittleEndian();
        start.writeBytes("GGUF".getBytes(StandardCharsets.US_ASCII));
        start.int32(3).int64(tensorCount).int64(keyCount);
        start.writeTo(out);
        metadata.writeTo(out);
        tensors.writeTo(out);
        out.write(new byte[paddingAfter((long) start.size() + metadata.size() + tensors.size())]);
    }

    private LittleEndian key(String key, int type) {
        keyCount++;
        return metadata.string(key).int32(type);
    }

    private static final class LittleEndian extends ByteArrayOutputStream {
        LittleEndian int32(int value) {
            for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
                write(value >>> shift);
            }
            return this;
        }

        LittleEndian int64(long value) {
            return int32((int) value).int32((int) (value >>> Integer.SIZE));
        }

        LittleEndian string(String value) {
            byte[] utf8 = value.getBytes(StandardCharsets.UTF_8);
            int64(utf8.length).writeBytes(utf8);
            return this;
        }
    }
}
