package dev.segue.transcriber.listening;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtSession;
import com.google.protobuf.ByteString;
import dev.segue.media.Pcm16;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.models.onnx.RunControl;
import dev.segue.proto.SegueException;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.LogMel;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Map;

/** Smart Turn v3, which hears in a speaker's tone whether they have finished. For one thread. */
final class SmartTurn implements AutoCloseable {
    private static final int SAMPLES = 8 * Excerpt.SAMPLE_RATE_HZ;
    private static final int BANDS = 80;
    private static final int FRAMES = SAMPLES / LogMel.HOP_SAMPLES;

    private final LogMel logMel = new LogMel(BANDS);
    private final OnnxSession session;

    SmartTurn(Path model) {
        session = OnnxSession.open(model, 1, "cpu");
    }

    float completeness(ByteString pcm) {
        if (pcm.size() > SAMPLES * Pcm16.BYTES_PER_SAMPLE || pcm.size() % Pcm16.BYTES_PER_SAMPLE != 0) {
            throw SegueException.invalid("turns", "A turn is up to 8 s of whole samples.");
        }
        float[] features = logMel.compute(window(Pcm16.decode(pcm.asReadOnlyByteBuffer())), FRAMES, () -> false);
        try (OnnxTensor input = OnnxSession.tensor(FloatBuffer.wrap(features), 1, BANDS, FRAMES);
                OrtSession.Result result = session.run(Map.of("input_features", input), new RunControl())) {
            return ((OnnxTensor) result.get(0)).getFloatBuffer().get();
        }
    }

    @Override
    public void close() {
        session.close();
    }

    /** As it was trained: silence before the turn, and then zero mean and unit variance over it all. */
    private static float[] window(float[] turn) {
        double sum = 0;
        double squares = 0;
        for (float sample : turn) {
            sum += sample;
            squares += sample * sample;
        }
        double mean = sum / SAMPLES;
        double deviation = Math.sqrt(squares / SAMPLES - mean * mean + 1e-7);
        float[] window = new float[SAMPLES];
        System.arraycopy(turn, 0, window, SAMPLES - turn.length, turn.length);
        for (int i = 0; i < SAMPLES; i++) {
            window[i] = (float) ((window[i] - mean) / deviation);
        }
        return window;
    }
}
