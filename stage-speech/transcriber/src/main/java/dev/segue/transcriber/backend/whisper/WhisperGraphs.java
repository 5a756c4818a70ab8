package dev.segue.transcriber.backend.whisper;

import static dev.segue.models.onnx.ElementType.FLOAT;
import static dev.segue.models.onnx.ElementType.INT64;

import dev.segue.models.Safetensors;
import dev.segue.models.onnx.Layers;
import dev.segue.models.onnx.OnnxGraph;
import dev.segue.models.onnx.Precision;
import dev.segue.models.onnx.TransformerBlock;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Builds Whisper's encoder. Keys and values are [1, heads, positions, head width] throughout, the layout in which
 * attention reads them in place.
 */
record WhisperGraphs(WhisperConfig config, Safetensors weights, Precision precision) {
    static final String MEL = "mel";
    /** For each position that is encoded: the row of the convolved spectrogram that it takes, and its place in the window. */
    static final String ROWS = "rows";

    static final String PLACES = "places";

    /** What attention adds to its score for each of them. The decoder takes it too. */
    static final String LOG_WEIGHTS = "log_weights";

    /** The last block's output. */
    static final String STATES = "states";

    static final String EMBEDDED = "embedded";

    /** Which of the embedded tokens are to give logits. */
    static final String WANTED = "wanted";

    static final String LOGITS = "logits";
    static final String TOKEN_TABLE = "model.decoder.embed_tokens";

    /** The encoder's outputs, which are the decoder's inputs of the same names. */
    static final String AUDIO = "audio";

    /** The decoder's {@link #PRESENT} outputs are its next step's {@link #PAST} inputs. */
    static final String PAST = "past";

    static final String PRESENT = "present";

    /** With a layer's number, the decoder's output that holds what each token asks of the audio. */
    static final String QUERIES = "queries.";

    /** PyTorch's default, which Whisper keeps. */
    static final float EPSILON = 1e-5f;

    /** Each cache has two tensors a layer: its keys at an even {@code index}, then its values. */
    static String cacheName(String cache, int index) {
        return cache + "." + index / 2 + (index % 2 == 0 ? ".key" : ".value");
    }

    /** From a log-mel spectrogram of any even length up to the full window, to each decoder layer's view of some of its positions. */
    void writeEncoder(Path file) throws IOException {
        weights.tensor("model.encoder.conv1.weight").expect(config.width(), config.melBands(), 3);
        try (OnnxGraph graph = new OnnxGraph(file)) {
            Layers layers = new Layers(graph, weights);
            String mel = graph.input(MEL, FLOAT, 1, config.melBands(), "frames");
            String halved = convolve(layers, convolve(layers, mel, "model.encoder.conv1", 1), "model.encoder.conv2", 2);
            String x = graph.node("Transpose", halved).ints("perm", 0, 2, 1).output();

            x = graph.node("Gather", x, graph.input(ROWS, INT64, "positions"))
                    .attribute("axis", 1)
                    .output();
            String positions = graph.floats(weights.tensor("model.encoder.embed_positions.weight")
                    .expect(config.audioPositions(), config.width()));
            x = graph.op("Add", x, graph.op("Gather", positions, graph.input(PLACES, INT64, "positions")));
            String scores = layers.keyScores(x, graph.input(LOG_WEIGHTS, FLOAT, "positions"));

            TransformerBlock block = block(layers, config.encoderHeads(), Precision.FLOAT32);
            for (int layer = 0; layer < config.encoderLayers(); layer++) {
                x = block.apply(x, "model.encoder.layers." + layer + ".", scores);
            }
            graph.output(STATES, FLOAT, x);
            x = layers.layerNorm(x, "model.encoder.layer_norm", EPSILON);

            String byHead = graph.longs(1, -1, config.decoderHeads(), config.decoderHeadWidth());
            for (int index = 0; index < 2 * config.decoderLayers(); index++) {
                String name = decoderLayer(index / 2) + "encoder_attn." + (index % 2 == 0 ? "k_proj" : "v_proj");
                String split = graph.op("Reshape", layers.linear(x, name, precision), byHead);
                graph.output(
                        cacheName(AUDIO, index),
                        FLOAT,
                        graph.node("Transpose", split).ints("perm", 0, 2, 1, 3).output());
            }
            graph.finish();
        }
    }

    private String convolve(Layers layers, String x, String name, int stride) {
        OnnxGraph graph = layers.graph();
        String convolved = graph.node("Conv", x, graph.floats(weights.tensor(name + ".weight")), layers.bias(name))
                .ints("pads", 1, 1)
                .ints("strides", stride)
                .output();
        return graph.microsoft("Gelu", convolved).output();
    }

    TransformerBlock block(Layers layers, int heads, Precision downPrecision) {
        return new TransformerBlock(
                layers,
                TransformerBlock.Names.WHISPER,
                heads,
                EPSILON,
                TransformerBlock.Activation.GELU,
                precision,
                downPrecision);
    }

    static String decoderLayer(int layer) {
        return "model.decoder.layers." + layer + ".";
    }
}
