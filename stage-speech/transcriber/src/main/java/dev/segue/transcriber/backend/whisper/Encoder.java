package dev.segue.transcriber.backend.whisper;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtSession;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.LogMel;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** Whisper's encoder on ONNX Runtime: from samples to the outputs of {@link WhisperGraphs#writeEncoder}. */
final class Encoder implements AutoCloseable {
    private final WhisperConfig config;
    private final LogMel logMel;
    private final OnnxSession session;

    Encoder(Path graph, WhisperConfig config, int threads, String device) {
        this.config = config;
        logMel = new LogMel(config.melBands());
        session = OnnxSession.openForAnyShape(graph, threads, device);
    }

    /** Unless the layout is a whole window, the samples must end before its plain positions do. */
    OrtSession.Result run(float[] samples, Padding.Layout layout, RunControl control) {
        // The first position after the plain ones is the silence of all the others. The convolutions look one further.
        int frames = WhisperModel.FRAMES_PER_POSITION * Math.min(layout.plain() + 2, config.audioPositions());
        float[] features = logMel.compute(samples, frames, control::terminated);
        long[] rows = Arrays.stream(layout.places())
                .map(place -> Math.min(place, layout.plain()))
                .toArray();
        try (OnnxTensor mel = OnnxSession.tensor(FloatBuffer.wrap(features), 1, config.melBands(), frames);
                OnnxTensor heard = OnnxSession.tensor(LongBuffer.wrap(rows), rows.length);
                OnnxTensor places = OnnxSession.tensor(LongBuffer.wrap(layout.places()), rows.length);
                OnnxTensor weights = OnnxSession.tensor(FloatBuffer.wrap(layout.logWeights()), rows.length)) {
            return session.run(
                    Map.of(
                            WhisperGraphs.MEL, mel,
                            WhisperGraphs.ROWS, heard,
                            WhisperGraphs.PLACES, places,
                            WhisperGraphs.LOG_WEIGHTS, weights),
                    control);
        }
    }

    /** Finds this checkpoint's groups, which takes one full window. */
    Padding padding() {
        try (OrtSession.Result result =
                run(Padding.probe(), Padding.Layout.whole(config.audioPositions()), new RunControl())) {
            FloatBuffer flat = ((OnnxTensor) result.get(WhisperGraphs.STATES).orElseThrow()).getFloatBuffer();
            float[][] states = new float[config.audioPositions()][config.width()];
            Arrays.stream(states).forEach(flat::get);
            return Padding.of(states);
        }
    }

    @Override
    public void close() {
        session.close();
    }
}
