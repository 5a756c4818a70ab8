package dev.segue.talker.backend.kokoro;

import ai.onnxruntime.OnnxTensor;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.models.onnx.RunControl;
import dev.segue.talker.graph.Rows;
import dev.segue.talker.planned.Delivery;
import java.util.List;
import java.util.Map;

/** The loaded graphs, which all voices share. */
final class KokoroModel implements AutoCloseable {
    static final int SAMPLES_PER_FRAME = 300;

    private static final int FEATURES_PER_FRAME = 10;

    /** How many frames to each side can change a window. Two thirds of the work needs only the inner margin. */
    private static final int MARGIN = 12;

    private static final int INNER_MARGIN = 3;

    private final Excitation.Mix mix;
    private final OnnxSession planner;
    private final OnnxSession coarse;
    private final OnnxSession fine;

    KokoroModel(PreparedModel graphs, int threads, String device) {
        mix = Excitation.Mix.of(graphs.json(KokoroGraphs.HARMONICS));

        planner = OnnxSession.openForAnyShape(graphs.file(KokoroGraphs.PLANNER), threads, device);
        coarse = OnnxSession.openForAnyShape(graphs.file(KokoroGraphs.COARSE), threads, device);
        fine = OnnxSession.openForAnyShape(graphs.file(KokoroGraphs.FINE), threads, device);
    }

    /** One utterance, planned. */
    final class Layout {
        private final Timbre timbre;
        private final float[] durations;
        private final Excitation excitation;
        private final float[] latents;
        private final int frames;

        Layout(Timbre timbre, long[] ids, float speed, Delivery delivery, RunControl control) {
            List<float[]> outputs = planner.runForFloats(timbre.inputs(ids, speed), control);
            this.timbre = timbre;
            durations = outputs.get(0);
            frames = outputs.get(1).length;
            excitation = new Excitation(mix, outputs.get(1), delivery);
            latents = outputs.get(2);
        }

        /** The frame at which each id starts, and then the one at which the last ends. */
        int[] starts() {
            int[] starts = new int[durations.length + 1];
            for (int id = 0; id < durations.length; id++) {
                starts[id + 1] = starts[id] + 2 * (int) durations[id];
            }
            return starts;
        }

        float[] vocode(int from, int to, RunControl control) {
            int start = Math.max(0, from - MARGIN);
            int end = Math.min(frames, to + MARGIN);
            float[] spectrum = excitation.spectrum(start, end);
            Map<String, OnnxTensor> wide = Map.of(
                    KokoroGraphs.LATENTS,
                    columns(latents, KokoroGraphs.LATENT_CHANNELS, start, end),
                    KokoroGraphs.EXCITATION,
                    excitation(spectrum, 0, end - start),
                    KokoroGraphs.NORMS,
                    timbre.normsTensor());
            float[] features = coarse.runForFloats(wide, control).getFirst();

            int keepFrom = Math.max(start, from - INNER_MARGIN) - start;
            int keepTo = Math.min(end, to + INNER_MARGIN) - start;
            Map<String, OnnxTensor> narrow = Map.of(
                    KokoroGraphs.FEATURES,
                    columns(
                            features,
                            KokoroGraphs.FEATURE_CHANNELS,
                            keepFrom * FEATURES_PER_FRAME,
                            keepTo * FEATURES_PER_FRAME),
                    KokoroGraphs.EXCITATION,
                    excitation(spectrum, keepFrom, keepTo),
                    KokoroGraphs.NORMS,
                    timbre.normsTensor());
            float[] kept = fine.runForFloats(narrow, control).getFirst();

            float[] samples = new float[(to - from) * SAMPLES_PER_FRAME];
            for (int i = 0; i < samples.length; i++) {
                samples[i] = timbre.gain() * kept[(from - start - keepFrom) * SAMPLES_PER_FRAME + i];
            }
            return samples;
        }
    }

    @Override
    public void close() {
        planner.close();
        coarse.close();
        fine.close();
    }

    private static OnnxTensor excitation(float[] spectrum, int fromFrame, int toFrame) {
        return columns(
                spectrum,
                Excitation.CHANNELS,
                fromFrame * Excitation.COLUMNS_PER_FRAME,
                toFrame * Excitation.COLUMNS_PER_FRAME + 1);
    }

    private static OnnxTensor columns(float[] rows, int channels, int from, int to) {
        return OnnxSession.tensor(Rows.columns(rows, channels, from, to), 1, channels, to - from);
    }
}
