package dev.segue.transcriber.backend.whisper;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Writes the small English-only, 128-band checkpoint that scripts/reference/whisper.py ran through transformers. */
final class ToyCheckpoint {
    static final JsonNode REFERENCE = Fixtures.REFERENCE.get("toy");

    private ToyCheckpoint() {}

    static Path write(Path folder) throws IOException {
        Files.createDirectories(folder);
        Files.writeString(folder.resolve("config.json"), REFERENCE.get("config").toString());

        ObjectNode vocabulary = JsonNodeFactory.instance.objectNode();
        for (int letter = '!'; letter <= '~'; letter++) {
            vocabulary.put(Character.toString(letter), letter);
        }
        ObjectNode added = JsonNodeFactory.instance.objectNode();
        Fixtures.CONTROLS.forEach(name -> added.put(name, 256 + added.size()));
        Files.writeString(folder.resolve("vocab.json"), vocabulary.toString());
        Files.writeString(folder.resolve("added_tokens.json"), added.toString());

        ObjectNode header = JsonNodeFactory.instance.objectNode();
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        REFERENCE.get("shapes").forEachEntry((name, shape) -> {
            int start = data.size();
            data.writeBytes(weights(name, Arrays.stream(Fixtures.ints(shape)).reduce(1, Math::multiplyExact)));
            header.putObject(name)
                    .put("dtype", "F32")
                    .set("shape", shape)
                    .putArray("data_offsets")
                    .add(start)
                    .add(data.size());
        });
        byte[] json = header.toString().getBytes(UTF_8);
        Files.write(
                folder.resolve("model.safetensors"),
                ByteBuffer.allocate(Long.BYTES + json.length + data.size())
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(json.length)
                        .put(json)
                        .put(data.toByteArray())
                        .array());
        return folder;
    }

    private static byte[] weights(String name, int count) {
        CRC32 seed = new CRC32();
        seed.update(name.getBytes(UTF_8));
        int state = (int) seed.getValue();
        ByteBuffer values = ByteBuffer.allocate(count * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        while (values.hasRemaining()) {
            state = state * 1664525 + 1013904223;
            double value = (Integer.toUnsignedLong(state) / 0x1p32 - 0.5) * 0.4;
            values.putFloat((float) (name.endsWith("layer_norm.weight") ? value + 1 : value));
        }
        return values.array();
    }
}
