package dev.segue.transcriber.backend.whisper;

import dev.segue.models.Checkpoint;
import dev.segue.models.ModelException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * A checkpoint's tokens in a form that loads at once: for each id, its bytes and whether it is never to be chosen.
 * Bytes are held as the Latin-1 characters of the same values.
 */
final class VocabularyFile {
    /** GPT-2 spells the bytes that are not printable as U+0100 and up, in this order. */
    private static final int[] UNPRINTABLE = IntStream.range(0, 256)
            .filter(value -> value <= ' ' || (value >= 0x7F && value <= 0xA0) || value == 0xAD)
            .toArray();

    private VocabularyFile() {}

    static void write(Checkpoint checkpoint, WhisperConfig config, Path file) throws IOException {
        String[] pieces = pieces(checkpoint, config.vocabularySize());
        BitSet suppressed = suppressed(checkpoint, pieces.length);
        new WhisperVocabulary(List.of(pieces), suppressed); // Refuses a tokenizer that is not Whisper's.
        try (var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            for (int id = 0; id < pieces.length; id++) {
                out.writeUTF(pieces[id]);
                out.writeBoolean(suppressed.get(id));
            }
        }
    }

    static WhisperVocabulary read(WhisperConfig config, Path file) {
        String[] pieces = new String[config.vocabularySize()];
        BitSet suppressed = new BitSet();
        try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            for (int id = 0; id < pieces.length; id++) {
                pieces[id] = in.readUTF();
                suppressed.set(id, in.readBoolean());
            }
        } catch (IOException e) {
            throw ModelException.storage(file, e);
        }
        return new WhisperVocabulary(List.of(pieces), suppressed);
    }

    /** Fine-tunes are saved with either form of the tokenizer. Older ones do not name the timestamps. */
    private static String[] pieces(Checkpoint checkpoint, int size) {
        String[] pieces = new String[size];
        Arrays.fill(pieces, "");
        if (checkpoint.has("tokenizer.json")) {
            JsonNode tokenizer = checkpoint.json("tokenizer.json");
            tokenizer.path("model").path("vocab").forEachEntry((piece, id) -> put(pieces, id, piece));
            for (JsonNode added : tokenizer.path("added_tokens")) {
                put(pieces, added.path("id"), added.path("content").asString(""));
            }
        } else {
            checkpoint.json("vocab.json").forEachEntry((piece, id) -> put(pieces, id, piece));
            checkpoint.json("added_tokens.json").forEachEntry((piece, id) -> put(pieces, id, piece));
        }
        return pieces;
    }

    private static void put(String[] pieces, JsonNode idNode, String spelling) {
        int id = idNode.asInt(-1);
        if (id >= 0 && id < pieces.length) {
            char[] bytes = spelling.toCharArray();
            for (int i = 0; i < bytes.length; i++) {
                if (bytes[i] >= 0x100 && bytes[i] < 0x100 + UNPRINTABLE.length) {
                    bytes[i] = (char) UNPRINTABLE[bytes[i] - 0x100];
                }
            }
            pieces[id] = new String(bytes);
        }
    }

    /** The brackets and notes with which subtitles describe sounds that are not speech. */
    private static BitSet suppressed(Checkpoint checkpoint, int size) {
        JsonNode settings = checkpoint.has("generation_config.json")
                ? checkpoint.json("generation_config.json")
                : checkpoint.config();
        BitSet suppressed = new BitSet();
        settings.path("suppress_tokens")
                .valueStream()
                .mapToInt(id -> id.asInt(-1))
                .filter(id -> id >= 0 && id < size)
                .forEach(suppressed::set);
        return suppressed;
    }
}
