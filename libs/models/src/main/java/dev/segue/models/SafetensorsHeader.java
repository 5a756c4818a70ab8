package dev.segue.models;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;

/** Reads the header of a safetensors file, trusting none of it: every entry it returns lies within the file. */
record SafetensorsHeader(Path path, long fileBytes) {
    /** An entry takes about 120 bytes, so this is room for some 70,000 tensors in one shard. */
    private static final int MAX_HEADER_BYTES = 8 << 20;

    private static final int MAX_RANK = 8;

    /** The tensor's values start {@code offset} bytes into the file, and take {@code bytes}. */
    record Entry(String name, String type, List<Integer> shape, long elements, long offset, long bytes) {}

    List<Entry> read(FileChannel file) throws IOException {
        if (fileBytes < Long.BYTES) {
            throw refuse("it is too short to have a header");
        }
        ByteBuffer length = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        Tensor.fill(file, length, 0);
        long headerBytes = length.getLong();
        if (headerBytes < 0 || headerBytes > Math.min(MAX_HEADER_BYTES, fileBytes - Long.BYTES)) {
            throw refuse("its header claims %s bytes".formatted(Long.toUnsignedString(headerBytes)));
        }
        ByteBuffer text = ByteBuffer.allocate((int) headerBytes);
        Tensor.fill(file, text, Long.BYTES);

        List<Entry> entries = new ArrayList<>();
        for (Map.Entry<String, JsonNode> property : parse(text.array()).properties()) {
            if (!property.getKey().equals("__metadata__")) {
                entries.add(entry(property.getKey(), property.getValue(), Long.BYTES + headerBytes));
            }
        }
        entries.sort(Comparator.comparingLong(Entry::offset).thenComparingLong(Entry::bytes));
        for (int i = 1; i < entries.size(); i++) {
            Entry before = entries.get(i - 1);
            if (before.offset() + before.bytes() > entries.get(i).offset()) {
                throw refuse(before.name() + " overlaps " + entries.get(i).name());
            }
        }
        return entries;
    }

    private JsonNode parse(byte[] text) {
        try {
            JsonNode header = JsonFiles.MAPPER
                    .reader()
                    .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .readTree(text);
            if (header.isObject()) {
                return header;
            }
        } catch (JacksonException malformed) {
            // Refused below.
        }
        throw refuse("its header is not a JSON object with distinct names");
    }

    private Entry entry(String name, JsonNode json, long dataOffset) {
        JsonNode dims = json.path("shape");
        JsonNode span = json.path("data_offsets");
        if (!json.path("dtype").isString()
                || !dims.isArray()
                || dims.size() > MAX_RANK
                || !span.isArray()
                || span.size() != 2) {
            throw refuse("the entry for " + name + " is malformed");
        }
        long begin = count(span.path(0), Long.MAX_VALUE, name);
        long end = count(span.path(1), Long.MAX_VALUE, name);
        if (begin > end || end > fileBytes - dataOffset) {
            throw refuse(name + " lies outside the file, which may have been cut short");
        }
        List<Integer> shape = dims.valueStream()
                .map(dim -> (int) count(dim, Integer.MAX_VALUE, name))
                .toList();
        String type = json.path("dtype").asString();
        try {
            long elements = shape.stream().mapToLong(Integer::longValue).reduce(1, Math::multiplyExact);
            if (Math.multiplyExact(elements, bits(type, name)) == Math.multiplyExact(end - begin, Byte.SIZE)) {
                return new Entry(name, type, shape, elements, dataOffset + begin, end - begin);
            }
        } catch (ArithmeticException overflow) {
            // Refused below.
        }
        throw refuse("the shape of " + name + " does not match its size");
    }

    private long count(JsonNode number, long max, String name) {
        if (!number.isIntegralNumber()
                || !number.canConvertToLong()
                || number.longValue() < 0
                || number.longValue() > max) {
            throw refuse(name + " has a size or an offset that is out of range");
        }
        return number.longValue();
    }

    private int bits(String type, String name) {
        return switch (type) {
            case "F64", "I64", "U64", "C64" -> 64;
            case "F32", "I32", "U32" -> 32;
            case "F16", "BF16", "I16", "U16" -> 16;
            case "I8", "U8", "BOOL", "F8_E4M3", "F8_E5M2", "F8_E8M0" -> 8;
            default -> throw refuse(name + " has an unknown type");
        };
    }

    private ModelException refuse(String why) {
        return ModelException.invalid(
                "%s is not a valid safetensors file: %.200s. Copy or download it again; a Git clone needs `git lfs pull`."
                        .formatted(path, why.replaceAll("\\p{Cntrl}", "?")));
    }
}
