package dev.segue.models;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads and writes the JSON files of checkpoints and of the store. */
final class JsonFiles {
    static final JsonMapper MAPPER = JsonMapper.builder()
            // Python writes NaN and Infinity into config files.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private JsonFiles() {}

    static JsonNode read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return MAPPER.readTree(in);
        } catch (JacksonException e) {
            throw ModelException.invalid(
                    "%s is not valid JSON (%s). Restore the file.".formatted(file, e.getOriginalMessage()));
        } catch (IOException e) {
            throw ModelException.storage(file, e);
        }
    }

    /** Reads one of the store's own files. One that is absent, damaged or of another format is simply made again. */
    static Optional<JsonNode> readStored(Path file) {
        try {
            return Optional.of(read(file)).filter(json -> json.path("format").asInt(0) == ModelStore.FORMAT);
        } catch (ModelException unreadable) {
            return Optional.empty();
        }
    }

    static ObjectNode newStored() {
        return MAPPER.createObjectNode().put("format", ModelStore.FORMAT);
    }

    static void write(Path file, JsonNode json) {
        Disk.writeAtomically(file, MAPPER.writerWithDefaultPrettyPrinter().writeValueAsBytes(json));
    }
}
