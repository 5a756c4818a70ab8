package dev.segue.talker.backend.kokoro;

import ai.onnxruntime.OnnxTensor;
import com.google.common.primitives.Floats;
import dev.segue.models.ModelException;
import dev.segue.models.PreparedModel;
import dev.segue.models.Recipe;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.models.onnx.RunControl;
import dev.segue.talker.sound.Loudness;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What makes one voice out of the model.
 *
 * @param styles a row for each length of utterance, as the voice's file has them
 * @param norms as {@link KokoroGraphs} describes
 * @param gain brings the voice to the usual loudness
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record Timbre(float[] styles, float[] norms, float gain) {
    static final int MAX_SOUNDS = 510;

    private static final int STYLE_WIDTH = 256;
    private static final String FILE = "timbre.f32";

    /** About four seconds, with vowels, hisses, stops and a pause in their usual shares. */
    private static final String SAMPLE = "ðə kwˈɪk bɹˈaʊn fˈɑːks dʒˈʌmps ˌoʊvɚ ðə lˈeɪzi dˈɑːɡ, ænd ʃiː wˈɑːtʃᵻz.";

    /** Measures a voice's file with these graphs. */
    static Recipe recipe(PreparedModel graphs, Alphabet alphabet, int threads) {
        return new Recipe("kokoro-voice-" + graphs.fingerprint().substring(0, 12), 1, (source, folder, _) -> {
            String name = source.source().shortName();
            if (source.size(name) != (long) MAX_SOUNDS * STYLE_WIDTH * Float.BYTES) {
                throw ModelException.invalid(
                        "%s is not a Kokoro voice: it must hold %d rows of %d floats and nothing else."
                                .formatted(source.source(), MAX_SOUNDS, STYLE_WIDTH));
            }
            float[] styles = floats(source.file(name));
            List<float[]> measured;
            try (var gauge = OnnxSession.open(graphs.file(KokoroGraphs.GAUGE), threads, "cpu")) {
                measured = gauge.runForFloats(inputs(styles, alphabet.idsOf(SAMPLE), 1), new RunControl());
            }
            float[] all = Floats.concat(styles, measured.get(1), new float[] {Loudness.gainFor(measured.get(0))});
            ByteBuffer bytes = ByteBuffer.allocate(all.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            bytes.asFloatBuffer().put(all);
            Files.write(folder.resolve(FILE), bytes.array());
        });
    }

    static Timbre read(PreparedModel voice) {
        float[] all = floats(voice.file(FILE));
        int styles = MAX_SOUNDS * STYLE_WIDTH;
        return new Timbre(
                Arrays.copyOf(all, styles), Arrays.copyOfRange(all, styles, all.length - 1), all[all.length - 1]);
    }

    /** The planner's. */
    Map<String, OnnxTensor> inputs(long[] ids, float speed) {
        Map<String, OnnxTensor> inputs = new HashMap<>(inputs(styles, ids, speed));
        inputs.put(KokoroGraphs.NORMS, normsTensor());
        return inputs;
    }

    private static Map<String, OnnxTensor> inputs(float[] styles, long[] ids, float speed) {
        int row = Math.min(ids.length - 2, MAX_SOUNDS - 1);
        return Map.of(
                "input_ids",
                OnnxSession.tensor(LongBuffer.wrap(ids), 1, ids.length),
                "style",
                OnnxSession.tensor(
                        FloatBuffer.wrap(Arrays.copyOfRange(styles, row * STYLE_WIDTH, (row + 1) * STYLE_WIDTH)),
                        1,
                        STYLE_WIDTH),
                "speed",
                OnnxSession.tensor(FloatBuffer.wrap(new float[] {speed}), 1));
    }

    OnnxTensor normsTensor() {
        return OnnxSession.tensor(FloatBuffer.wrap(norms), 1, norms.length, 1);
    }

    private static float[] floats(Path file) {
        try {
            FloatBuffer values = ByteBuffer.wrap(Files.readAllBytes(file))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asFloatBuffer();
            float[] all = new float[values.remaining()];
            values.get(all);
            return all;
        } catch (IOException e) {
            throw ModelException.storage(file, e);
        }
    }
}
