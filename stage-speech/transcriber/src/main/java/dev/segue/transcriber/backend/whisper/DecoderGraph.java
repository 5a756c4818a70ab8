package dev.segue.transcriber.backend.whisper;

import static dev.segue.models.onnx.ElementType.FLOAT;
import static dev.segue.models.onnx.ElementType.INT64;
import static dev.segue.transcriber.backend.whisper.WhisperGraphs.cacheName;

import dev.segue.models.onnx.Layers;
import dev.segue.models.onnx.OnnxGraph;
import dev.segue.models.onnx.Precision;
import dev.segue.models.onnx.TransformerBlock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Builds Whisper's decoder: from the next tokens, already embedded, to the logits that follow.
 *
 * <p>With one lane it takes any number of one window's tokens, and gives the logits of those that are wanted. With more, it takes one
 * token from each of several windows, which share each pass over the weights and keep their own attention. On a CPU a
 * window's results are the same to the bit in either.
 */
final class DecoderGraph {
    private final WhisperGraphs graphs;
    private final WhisperConfig config;
    private final Precision precision;
    private final int lanes;
    private final OnnxGraph graph;
    private final Layers layers;

    private DecoderGraph(WhisperGraphs graphs, int lanes, OnnxGraph graph) {
        this.graphs = graphs;
        this.config = graphs.config();
        this.precision = graphs.precision();
        this.lanes = lanes;
        this.graph = graph;
        this.layers = new Layers(graph, graphs.weights());
    }

    static void write(WhisperGraphs graphs, int lanes, Path file) throws IOException {
        try (OnnxGraph graph = new OnnxGraph(file)) {
            new DecoderGraph(graphs, lanes, graph).build();
            graph.finish();
        }
    }

    /** The name of one lane's input or output. */
    static String name(int lane, String cache, int index) {
        return cacheName(cache, index) + "." + lane;
    }

    /** The name of one lane's {@link WhisperGraphs#LOG_WEIGHTS}. */
    static String logWeights(int lane) {
        return WhisperGraphs.LOG_WEIGHTS + "." + lane;
    }

    private void build() {
        TransformerBlock block = graphs.block(layers, config.decoderHeads(), precision);
        String x = graph.input(WhisperGraphs.EMBEDDED, FLOAT, 1, "tokens", config.width());
        List<String> rows = byLane(x);
        List<String> scores = IntStream.range(0, lanes)
                .mapToObj(lane -> layers.keyScores(
                        rows.get(lane),
                        graph.input(logWeights(lane), FLOAT, WhisperGraphs.AUDIO + "_positions_" + lane)))
                .toList();
        for (int i = 0; i < config.decoderLayers(); i++) {
            int layer = i;
            String prefix = WhisperGraphs.decoderLayer(layer);
            x = block.residual(x, prefix + "self_attn_layer_norm", normed -> attendToText(normed, layer));
            x = block.residual(x, prefix + "encoder_attn_layer_norm", normed -> attendToAudio(normed, layer, scores));
            x = block.feedForward(x, prefix);
        }
        String last = graph.op("Squeeze", x, graph.longs(0));
        String normed = layers.layerNorm(
                lanes == 1 ? graph.op("Gather", last, graph.input(WhisperGraphs.WANTED, INT64, "wanted")) : last,
                "model.decoder.layer_norm",
                WhisperGraphs.EPSILON);
        String head = graphs.weights().has("proj_out.weight") ? "proj_out" : WhisperGraphs.TOKEN_TABLE;
        graphs.weights().tensor(head + ".weight").expect(config.vocabularySize(), config.width());
        graph.output(WhisperGraphs.LOGITS, FLOAT, layers.linear(normed, head, precision));
    }

    private String attendToText(String x, int layer) {
        String name = WhisperGraphs.decoderLayer(layer) + "self_attn.";
        List<String> queries = byLane(layers.linear(x, name + "q_proj", precision));
        List<String> keys = byLane(layers.linear(x, name + "k_proj", precision));
        List<String> values = byLane(layers.linear(x, name + "v_proj", precision));
        return joined(name, lane -> {
            // The three that are left out are a bias, a padding mask and an attention bias.
            List<String> outputs = graph.microsoft(
                            "MultiHeadAttention",
                            queries.get(lane),
                            keys.get(lane),
                            values.get(lane),
                            "",
                            "",
                            "",
                            cache(lane, WhisperGraphs.PAST, 2 * layer),
                            cache(lane, WhisperGraphs.PAST, 2 * layer + 1))
                    .attribute("num_heads", config.decoderHeads())
                    .attribute("unidirectional", 1)
                    .outputs(3);
            graph.output(name(lane, WhisperGraphs.PRESENT, 2 * layer), FLOAT, outputs.get(1));
            graph.output(name(lane, WhisperGraphs.PRESENT, 2 * layer + 1), FLOAT, outputs.get(2));
            return outputs.getFirst();
        });
    }

    private String attendToAudio(String x, int layer, List<String> scores) {
        String name = WhisperGraphs.decoderLayer(layer) + "encoder_attn.";
        String all = layers.linear(x, name + "q_proj", precision);
        if (lanes == 1) {
            graph.output(WhisperGraphs.QUERIES + layer, FLOAT, all);
        }
        List<String> queries = byLane(all);
        return joined(
                name,
                lane -> layers.attention(
                        queries.get(lane),
                        cache(lane, WhisperGraphs.AUDIO, 2 * layer),
                        cache(lane, WhisperGraphs.AUDIO, 2 * layer + 1),
                        scores.get(lane),
                        config.decoderHeads()));
    }

    private List<String> byLane(String rows) {
        return lanes == 1
                ? List.of(rows)
                : graph.node(
                                "Split",
                                rows,
                                graph.longs(LongStream.generate(() -> 1)
                                        .limit(lanes)
                                        .toArray()))
                        .attribute("axis", 1)
                        .outputs(lanes);
    }

    private String joined(String attention, IntFunction<String> ofLane) {
        String[] mixed = IntStream.range(0, lanes).mapToObj(ofLane).toArray(String[]::new);
        return layers.linear(
                lanes == 1
                        ? mixed[0]
                        : graph.node("Concat", mixed).attribute("axis", 1).output(),
                attention + "out_proj",
                precision);
    }

    private String cache(int lane, String cache, int index) {
        return graph.input(
                name(lane, cache, index),
                FLOAT,
                1,
                config.decoderHeads(),
                cache + "_positions_" + lane,
                config.decoderHeadWidth());
    }
}
