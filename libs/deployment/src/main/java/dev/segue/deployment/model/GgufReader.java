package dev.segue.deployment.model;

import dev.segue.models.Checkpoint;
import dev.segue.models.ModelException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads a GGUF file's header. Tensors are never read, and nothing large is held. */
final class GgufReader {
    private static final int MAGIC = 0x47475546;
    private static final int FLOAT32 = 6;
    private static final int STRING = 8;
    private static final int ARRAY = 9;
    private static final int FLOAT64 = 12;

    /** By type code; 0 for the two types of varying size. */
    private static final int[] WIDTHS = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

    /** The format's own bound on a key's length, and far more keys than any model has. */
    private static final int MAX_KEY = 65_535;

    private static final int MAX_DIMENSIONS = 4;

    private final String name;
    private final Map<String, Long> numbers = new HashMap<>();
    private final SortedMap<Long, String> tensorsByOffset = new TreeMap<>();
    private String architecture = "";
    private long bytesRead;

    private GgufReader(String name) {
        this.name = name;
    }

    static GgufHeader read(Checkpoint files, String name) {
        GgufReader reader = new GgufReader(name);
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(files.peek(name), 1 << 16))) {
            reader.readFrom(in);
            return reader.header(files.size(name));
        } catch (EOFException _) {
            throw reader.invalid("it ends within its header");
        } catch (IOException e) {
            throw reader.invalid(e.toString());
        }
    }

    /** Each tensor reaches up to the next, and the last to the end of the file. */
    private GgufHeader header(long fileBytes) {
        Map<String, Long> tensorBytes = new HashMap<>();
        long end = fileBytes - bytesRead;
        for (Map.Entry<Long, String> tensor : tensorsByOffset.reversed().entrySet()) {
            if (tensor.getKey() >= end) {
                throw invalid("it is cut short. Download it again");
            }
            tensorBytes.put(tensor.getValue(), end - tensor.getKey());
            end = tensor.getKey();
        }
        return new GgufHeader(name, architecture, numbers, tensorBytes, fileBytes);
    }

    private void readFrom(DataInputStream in) throws IOException {
        if (in.readInt() != MAGIC) {
            throw invalid("it does not start with GGUF");
        }
        long version = unsigned(in, 4);
        if (version != 2 && version != 3) {
            throw invalid("its format version is " + version + ", not 2 or 3");
        }
        long tensors = bounded(unsigned(in, 8), MAX_KEY);
        long keys = bounded(unsigned(in, 8), MAX_KEY);
        for (long i = 0; i < keys; i++) {
            String key = text(in);
            int type = type(in);
            if (type == STRING && key.equals("general.architecture")) {
                architecture = text(in);
            } else if (type == ARRAY) {
                int itemType = type(in);
                long count = bounded(unsigned(in, 8), Integer.MAX_VALUE);
                long largest = 0;
                for (long item = 0; item < count; item++) {
                    largest = Math.max(largest, value(in, itemType));
                }
                keep(key, key.equals(GgufHeader.TOKENS) ? count : largest);
            } else {
                keep(key, value(in, type));
            }
        }
        for (long i = 0; i < tensors; i++) {
            String tensor = text(in);
            // Its dimensions and its type.
            skip(in, bounded(unsigned(in, 4), MAX_DIMENSIONS) * Long.BYTES + Integer.BYTES);
            tensorsByOffset.put(bounded(unsigned(in, 8), Long.MAX_VALUE), tensor.length() < 128 ? tensor : "");
        }
    }

    private void keep(String key, long number) {
        if (key.length() < 128) {
            numbers.put(key, number);
        }
    }

    /** A whole number's value; anything else is passed over and gives 0. */
    private long value(DataInputStream in, int type) throws IOException {
        if (type == ARRAY) {
            throw invalid("it has nested arrays");
        }
        if (type == STRING) {
            skip(in, bounded(unsigned(in, 8), Integer.MAX_VALUE));
            return 0;
        }
        long bits = unsigned(in, WIDTHS[type]);
        return type == FLOAT32 || type == FLOAT64 ? 0 : bits;
    }

    private int type(DataInputStream in) throws IOException {
        return (int) bounded(unsigned(in, 4), WIDTHS.length - 1);
    }

    private String text(DataInputStream in) throws IOException {
        byte[] text = in.readNBytes((int) bounded(unsigned(in, 8), MAX_KEY));
        bytesRead += text.length;
        return new String(text, StandardCharsets.UTF_8);
    }

    private void skip(DataInputStream in, long bytes) throws IOException {
        in.skipNBytes(bytes);
        bytesRead += bytes;
    }

    private long bounded(long number, long max) {
        if (number < 0 || number > max) {
            throw invalid("its header is damaged");
        }
        return number;
    }

    private long unsigned(DataInputStream in, int bytes) throws IOException {
        bytesRead += bytes;
        long number = 0;
        for (int i = 0; i < bytes; i++) {
            number |= (long) in.readUnsignedByte() << (8 * i);
        }
        return number;
    }

    private ModelException invalid(String why) {
        return GgufHeader.invalid(name, why);
    }
}
