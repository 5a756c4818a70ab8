package dev.segue.transcriber.backend.whisper;

import static dev.segue.transcriber.backend.whisper.WhisperGraphs.cacheName;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtSession;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.LogMel;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A prepared checkpoint on ONNX Runtime. Keys and values go from one run to the next without leaving native memory. */
final class WhisperModel implements Acoustics, AutoCloseable {
    /** The encoder's second convolution halves the frame rate. */
    static final int FRAMES_PER_POSITION = 2;

    static final int SAMPLES_PER_POSITION = FRAMES_PER_POSITION * LogMel.HOP_SAMPLES;

    private record Head(int layer, int index) {}

    private final WhisperConfig config;
    private final List<Head> alignmentHeads;
    private final LogMel logMel;
    private final Embeddings embeddings;
    private final OnnxSession encoder;
    private final OnnxSession decoder;
    private final OnnxTensor emptyCache;

    WhisperModel(PreparedModel files, WhisperConfig config, int threads, String device) {
        this.config = config;
        alignmentHeads = files.json(WhisperRecipe.ALIGNMENT_HEADS)
                .valueStream()
                .map(pair -> new Head(pair.path(0).asInt(), pair.path(1).asInt()))
                .toList();
        logMel = new LogMel(config.melBands());
        embeddings = new Embeddings(config, files.file(WhisperRecipe.EMBEDDINGS));
        encoder = open(files, WhisperRecipe.ENCODER, threads, device);
        decoder = open(files, WhisperRecipe.DECODER, threads, device);
        emptyCache =
                OnnxSession.tensor(FloatBuffer.allocate(0), 1, config.decoderHeads(), 0, config.decoderHeadWidth());
    }

    private static OnnxSession open(PreparedModel files, String name, int threads, String device) {
        // A memory plan is kept for each shape of input, and here hardly two runs share one.
        return OnnxSession.open(
                files.file(name), threads, device, options -> options.setMemoryPatternOptimization(false));
    }

    @Override
    public Decoder listen(float[] samples, int positions, RunControl control) {
        int frames = FRAMES_PER_POSITION * positions;
        float[] features = logMel.compute(samples, frames, control::terminated);
        try (OnnxTensor mel = OnnxSession.tensor(FloatBuffer.wrap(features), 1, config.melBands(), frames)) {
            return new CachedDecoder(encoder.run(Map.of(WhisperGraphs.MEL, mel), control), control);
        }
    }

    @Override
    public void close() {
        emptyCache.close();
        decoder.close();
        encoder.close();
        embeddings.close();
    }

    private static OnnxTensor output(OrtSession.Result result, String name) {
        return (OnnxTensor) result.get(name).orElseThrow();
    }

    private final class CachedDecoder implements Decoder {
        private final OrtSession.Result audio;
        private final RunControl control;
        private OrtSession.@Nullable Result previous;
        private int position;

        CachedDecoder(OrtSession.Result audio, RunControl control) {
            this.audio = audio;
            this.control = control;
        }

        @Override
        public float[] feed(int... tokens) {
            Map<String, OnnxTensor> inputs = new HashMap<>();
            for (int index = 0; index < 2 * config.decoderLayers(); index++) {
                String audioName = cacheName(WhisperGraphs.AUDIO, index);
                inputs.put(audioName, output(audio, audioName));
                inputs.put(
                        cacheName(WhisperGraphs.PAST, index),
                        previous == null ? emptyCache : output(previous, cacheName(WhisperGraphs.PRESENT, index)));
            }
            FloatBuffer rows = FloatBuffer.wrap(embeddings.embed(tokens, position));
            try (OnnxTensor embedded = OnnxSession.tensor(rows, 1, tokens.length, config.width())) {
                inputs.put(WhisperGraphs.EMBEDDED, embedded);
                OrtSession.Result step = decoder.run(inputs, control);
                releasePrevious();
                previous = step;
                position += tokens.length;
                return output(step, WhisperGraphs.LOGITS).getFloatBuffer().array();
            }
        }

        @Override
        public float[] glance(int token, int from, int to) {
            List<OnnxTensor> made = new ArrayList<>();
            try {
                made.add(OnnxSession.tensor(
                        FloatBuffer.wrap(embeddings.embed(new int[] {token}, 0)), 1, 1, config.width()));
                Map<String, OnnxTensor> inputs = new HashMap<>(Map.of(WhisperGraphs.EMBEDDED, made.getFirst()));
                for (int index = 0; index < 2 * config.decoderLayers(); index++) {
                    String audioName = cacheName(WhisperGraphs.AUDIO, index);
                    made.add(slice(output(audio, audioName), from, to));
                    inputs.put(audioName, made.getLast());
                    inputs.put(cacheName(WhisperGraphs.PAST, index), emptyCache);
                }
                try (OrtSession.Result step = decoder.run(inputs, control)) {
                    return output(step, WhisperGraphs.LOGITS).getFloatBuffer().array();
                }
            } finally {
                made.forEach(OnnxTensor::close);
            }
        }

        @Override
        public float[][][] attend(int[] tokens, int positions) {
            feed(tokens);
            return alignmentHeads.stream()
                    .map(head -> attention(head, tokens.length, positions))
                    .toArray(float[][][]::new);
        }

        private float[][] attention(Head head, int tokens, int positions) {
            int width = config.decoderHeadWidth();
            float[] queries = output(Objects.requireNonNull(previous), WhisperGraphs.QUERIES + head.layer())
                    .getFloatBuffer()
                    .array();
            float[] keys = output(audio, cacheName(WhisperGraphs.AUDIO, 2 * head.layer()))
                    .getFloatBuffer()
                    .array();
            int firstKey = head.index() * (keys.length / config.decoderHeads());
            float[][] rows = new float[tokens][positions];
            for (int token = 0; token < tokens; token++) {
                float[] row = rows[token];
                int query = token * config.width() + head.index() * width;
                for (int at = 0; at < positions; at++) {
                    float product = 0;
                    for (int i = 0; i < width; i++) {
                        product += queries[query + i] * keys[firstKey + at * width + i];
                    }
                    row[at] = product / (float) Math.sqrt(width);
                }
                double total = LogitMath.logSumExp(row, 0, positions);
                for (int at = 0; at < positions; at++) {
                    row[at] = (float) Math.exp(row[at] - total);
                }
            }
            return rows;
        }

        private OnnxTensor slice(OnnxTensor cache, int from, int to) {
            int heads = config.decoderHeads();
            int width = config.decoderHeadWidth();
            FloatBuffer whole = cache.getFloatBuffer();
            FloatBuffer part = FloatBuffer.allocate(heads * (to - from) * width);
            for (int head = 0; head < heads; head++) {
                part.put(whole.slice(head * (whole.capacity() / heads) + from * width, (to - from) * width));
            }
            return OnnxSession.tensor(part.flip(), 1, heads, to - from, width);
        }

        @Override
        public void rewind() {
            releasePrevious();
            position = 0;
        }

        @Override
        public void close() {
            releasePrevious();
            audio.close();
        }

        private void releasePrevious() {
            if (previous != null) {
                previous.close();
                previous = null;
            }
        }
    }

    /** An excerpt's length in the encoder's positions, which are also the steps of Whisper's times. */
    static int positions(Excerpt excerpt) {
        return Math.ceilDiv(excerpt.samples().length, SAMPLES_PER_POSITION);
    }
}
