package dev.segue.transcriber.backend.whisper;

import static dev.segue.transcriber.backend.whisper.WhisperGraphs.cacheName;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtSession;
import com.google.common.collect.Lists;
import com.google.common.primitives.Floats;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.LogMel;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A prepared checkpoint on ONNX Runtime. Keys and values go from one run to the next without leaving native memory. */
final class WhisperModel implements Acoustics, AutoCloseable {
    /** The encoder's second convolution halves the frame rate. */
    static final int FRAMES_PER_POSITION = 2;

    static final int SAMPLES_PER_POSITION = FRAMES_PER_POSITION * LogMel.HOP_SAMPLES;

    private record Head(int layer, int index) {}

    private final WhisperConfig config;
    private final List<Head> alignmentHeads;
    private final Padding padding;
    private final Embeddings embeddings;
    private final Encoder encoder;
    private final OnnxSession decoder;
    private final OnnxSession sharedDecoder;
    private final OnnxTensor emptyCache;

    /** What a lane with no window attends to. */
    private final OnnxTensor noAudio;

    private final OnnxTensor noAudioWeights = vector(new float[1]);

    private final Rota<CachedDecoder> rota = new Rota<>(this::stepTogether);
    private final LongAdder sharedSteps = new LongAdder();

    WhisperModel(PreparedModel files, WhisperConfig config, int threads, String device) {
        this.config = config;
        alignmentHeads = files.json(WhisperRecipe.ALIGNMENT_HEADS)
                .valueStream()
                .map(pair -> new Head(pair.path(0).asInt(), pair.path(1).asInt()))
                .toList();
        padding = Padding.of(files.json(WhisperRecipe.PADDING));
        embeddings = new Embeddings(config, files.file(WhisperRecipe.EMBEDDINGS));
        encoder = new Encoder(files.file(WhisperRecipe.ENCODER), config, threads, device);
        decoder = OnnxSession.openForAnyShape(files.file(WhisperRecipe.DECODER), threads, device);
        sharedDecoder = OnnxSession.openForAnyShape(files.file(WhisperRecipe.SHARED_DECODER), threads, device);
        noAudio = OnnxSession.tensor(
                FloatBuffer.allocate(config.width()), 1, config.decoderHeads(), 1, config.decoderHeadWidth());
        emptyCache =
                OnnxSession.tensor(FloatBuffer.allocate(0), 1, config.decoderHeads(), 0, config.decoderHeadWidth());
    }

    @Override
    public Decoder listen(float[] samples, int positions, RunControl control) {
        Padding.Layout layout = padding.after(positions);
        Rota<CachedDecoder>.Seat seat = rota.join(positions, control);
        try {
            return seat.alone(() -> new CachedDecoder(
                    encoder.run(samples, layout, control), vector(layout.logWeights()), seat, control));
        } catch (RuntimeException | Error e) {
            seat.close();
            throw e;
        }
    }

    /** Call it after terminating a control, so that a window which waits for its turn gives up. */
    void wake() {
        rota.wake();
    }

    /** How many steps of the decoder served several windows. */
    long sharedSteps() {
        return sharedSteps.sum();
    }

    private void stepTogether(List<CachedDecoder> windows) {
        boolean shared = windows.size() > 1;
        int lanes = shared ? Rota.LANES : 1;
        Map<String, OnnxTensor> inputs = new HashMap<>();
        float[] rows =
                Floats.concat(windows.stream().map(window -> window.embedded).toArray(float[][]::new));
        rows = shared ? Arrays.copyOf(rows, lanes * config.width()) : rows;
        for (int lane = 0; lane < lanes; lane++) {
            boolean used = lane < windows.size();
            inputs.put(DecoderGraph.logWeights(lane), used ? windows.get(lane).logWeights : noAudioWeights);
            for (int index = 0; index < 2 * config.decoderLayers(); index++) {
                inputs.put(
                        DecoderGraph.name(lane, WhisperGraphs.AUDIO, index),
                        used ? windows.get(lane).heard(index) : noAudio);
                inputs.put(
                        DecoderGraph.name(lane, WhisperGraphs.PAST, index),
                        used ? windows.get(lane).past(index) : emptyCache);
            }
        }
        int tokens = rows.length / config.width();
        try (OnnxTensor embedded = OnnxSession.tensor(FloatBuffer.wrap(rows), 1, tokens, config.width());
                OnnxTensor wanted = lastOf(tokens, windows.getFirst().wanted)) {
            inputs.put(WhisperGraphs.EMBEDDED, embedded);
            if (!shared) {
                inputs.put(WhisperGraphs.WANTED, wanted);
            }
            // One window's abort must not stop the others' step, which is brief.
            OrtSession.Result result = shared
                    ? sharedDecoder.run(inputs, new RunControl())
                    : decoder.run(inputs, windows.getFirst().control);
            var outputs = new Outputs(result, new AtomicInteger(windows.size()));
            FloatBuffer logits = output(result, WhisperGraphs.LOGITS).getFloatBuffer();
            for (int lane = 0; lane < windows.size(); lane++) {
                windows.get(lane).stepped(outputs, lane, logits);
            }
        }
        sharedSteps.add(shared ? 1 : 0);
    }

    @Override
    public void close() {
        emptyCache.close();
        noAudio.close();
        noAudioWeights.close();
        sharedDecoder.close();
        decoder.close();
        encoder.close();
        embeddings.close();
    }

    private static OnnxTensor vector(float[] values) {
        return OnnxSession.tensor(FloatBuffer.wrap(values), values.length);
    }

    private static OnnxTensor lastOf(int tokens, int wanted) {
        return OnnxSession.tensor(
                LongBuffer.wrap(LongStream.range(tokens - wanted, tokens).toArray()), wanted);
    }

    private static OnnxTensor output(OrtSession.Result result, String name) {
        return (OnnxTensor) result.get(name).orElseThrow();
    }

    /** A step's, which last until each of its windows has moved on. */
    private record Outputs(OrtSession.Result result, AtomicInteger users) {
        void release() {
            if (users.decrementAndGet() == 0) {
                result.close();
            }
        }
    }

    private final class CachedDecoder implements Decoder {
        private final OrtSession.Result audio;
        private final OnnxTensor logWeights;
        private final Rota<CachedDecoder>.Seat seat;
        private final RunControl control;
        private @Nullable Outputs previous;
        private int previousLane;
        private int position;
        private float[] embedded = {};
        private int wanted;
        private List<float[]> logits = List.of();

        /** What is left of {@link #previous} after {@link #forget}. */
        private List<OnnxTensor> shortened = List.of();

        CachedDecoder(
                OrtSession.Result audio, OnnxTensor logWeights, Rota<CachedDecoder>.Seat seat, RunControl control) {
            this.audio = audio;
            this.logWeights = logWeights;
            this.seat = seat;
            this.control = control;
        }

        @Override
        public List<float[]> feedForEach(int[] tokens, int last) {
            if (tokens.length > 1) {
                return feedAlone(tokens, last);
            }
            embed(tokens, last);
            seat.step(this);
            return logits;
        }

        @Override
        public void forget(int tokens) {
            if (tokens > 0) {
                position -= tokens;
                List<OnnxTensor> kept = IntStream.range(0, 2 * config.decoderLayers())
                        .mapToObj(index -> slice(past(index), 0, position))
                        .toList();
                releasePrevious();
                shortened = kept;
            }
        }

        private List<float[]> feedAlone(int[] tokens, int last) {
            embed(tokens, last);
            return seat.alone(() -> {
                stepTogether(List.of(this));
                return logits;
            });
        }

        private void embed(int[] tokens, int last) {
            embedded = embeddings.embed(tokens, position);
            position += tokens.length;
            wanted = last;
        }

        OnnxTensor heard(int index) {
            return output(audio, cacheName(WhisperGraphs.AUDIO, index));
        }

        OnnxTensor past(int index) {
            if (!shortened.isEmpty()) {
                return shortened.get(index);
            }
            return previous == null
                    ? emptyCache
                    : output(previous.result(), DecoderGraph.name(previousLane, WhisperGraphs.PRESENT, index));
        }

        /** Takes its rows from the front of {@code rows}. */
        void stepped(Outputs outputs, int lane, FloatBuffer rows) {
            releasePrevious();
            previous = outputs;
            previousLane = lane;
            logits = Stream.generate(() -> new float[config.vocabularySize()])
                    .limit(wanted)
                    .toList();
            logits.forEach(rows::get);
        }

        @Override
        public float[] glance(int token, int from, int to) {
            List<OnnxTensor> made = new ArrayList<>();
            try {
                made.add(OnnxSession.tensor(
                        FloatBuffer.wrap(embeddings.embed(new int[] {token}, 0)), 1, 1, config.width()));
                Map<String, OnnxTensor> inputs = new HashMap<>(Map.of(WhisperGraphs.EMBEDDED, made.getFirst()));
                made.add(lastOf(1, 1));
                inputs.put(WhisperGraphs.WANTED, made.getLast());
                made.add(vector(new float[to - from]));
                inputs.put(DecoderGraph.logWeights(0), made.getLast());
                for (int index = 0; index < 2 * config.decoderLayers(); index++) {
                    made.add(slice(heard(index), from, to));
                    inputs.put(DecoderGraph.name(0, WhisperGraphs.AUDIO, index), made.getLast());
                    inputs.put(DecoderGraph.name(0, WhisperGraphs.PAST, index), emptyCache);
                }
                try (OrtSession.Result step = seat.alone(() -> decoder.run(inputs, control))) {
                    return output(step, WhisperGraphs.LOGITS).getFloatBuffer().array();
                }
            } finally {
                made.forEach(OnnxTensor::close);
            }
        }

        @Override
        public List<float[][]> attend(int[] tokens, int positions) {
            feedAlone(tokens, 1);
            return Lists.transform(alignmentHeads, head -> attention(head, tokens.length, positions));
        }

        private float[][] attention(Head head, int tokens, int positions) {
            int width = config.decoderHeadWidth();
            float[] queries = output(Objects.requireNonNull(previous).result(), WhisperGraphs.QUERIES + head.layer())
                    .getFloatBuffer()
                    .array();
            float[] keys = heard(2 * head.layer()).getFloatBuffer().array();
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
            seat.close();
            releasePrevious();
            audio.close();
            logWeights.close();
        }

        private void releasePrevious() {
            shortened.forEach(OnnxTensor::close);
            shortened = List.of();
            if (previous != null) {
                previous.release();
                previous = null;
            }
        }
    }

    /** An excerpt's length in the encoder's positions, which are also the steps of Whisper's times. */
    static int positions(Excerpt excerpt) {
        return Math.ceilDiv(excerpt.samples().length, SAMPLES_PER_POSITION);
    }
}
