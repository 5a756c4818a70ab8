package dev.segue.transcriber.backend.whisper;

import dev.segue.media.AudioReader;
import dev.segue.transcriber.Excerpt;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The recordings, the values from scripts/reference/whisper.py, and a small vocabulary. */
public final class Fixtures {
    static final int RATE = Excerpt.SAMPLE_RATE_HZ;

    static final JsonNode REFERENCE =
            JsonMapper.shared().readTree(Fixtures.class.getResourceAsStream("/transcriber/reference.json"));

    /** In Whisper's order, with two languages. */
    static final List<String> CONTROLS = Stream.of(
                    "endoftext startoftranscript en fr translate transcribe startoflm startofprev nospeech notimestamps"
                            .split(" "))
            .map(name -> "<|" + name + "|>")
            .toList();

    /** A token for each byte, so that a letter is its own id. */
    static final WhisperVocabulary LETTERS = letters();

    private Fixtures() {}

    static byte[] file(String name) {
        try {
            return Files.readAllBytes(
                    Path.of(System.getProperty("segue.root"), "libs/media/src/test/resources/audio", name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static float[] samples(String name) {
        try (AudioReader reader = AudioReader.ofFile(ByteBuffer.wrap(file(name)), RATE, 100, () -> false)) {
            return join(Stream.generate(reader::read)
                    .takeWhile(chunk -> chunk.length > 0)
                    .toArray(float[][]::new));
        }
    }

    public static float[] join(float[]... parts) {
        FloatBuffer whole = FloatBuffer.allocate(
                Arrays.stream(parts).mapToInt(part -> part.length).sum());
        Arrays.stream(parts).forEach(whole::put);
        return whole.array();
    }

    static int[] ints(JsonNode array) {
        return array.valueStream().mapToInt(JsonNode::asInt).toArray();
    }

    static List<Integer> tokens(String letters) {
        return letters.chars().boxed().toList();
    }

    /** Lower case, without punctuation. */
    static String words(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N} ]", "");
    }

    private static WhisperVocabulary letters() {
        List<String> pieces = new ArrayList<>();
        IntStream.range(0, 256).mapToObj(Character::toString).forEach(pieces::add);
        pieces.addAll(CONTROLS);
        BitSet suppressed = new BitSet();
        suppressed.set('[');
        return new WhisperVocabulary(pieces, suppressed);
    }
}
