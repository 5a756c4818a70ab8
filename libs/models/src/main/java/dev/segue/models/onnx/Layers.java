package dev.segue.models.onnx;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.segue.models.Safetensors;
import dev.segue.models.Tensor;

/**
 * Adds PyTorch's layers to a graph. A layer is named as in the checkpoint: its tensors are NAME.weight and, if it has
 * one, NAME.bias.
 */
public record Layers(OnnxGraph graph, Safetensors weights) {
    /**
     * Of how weights become int8. A recipe that asks for int8 adds this to its own version. A test holds each number to the
     * bytes that it stands for.
     */
    public static final int INT8_VERSION = 1;

    /** Keeps a token of zeros from being divided by zero. */
    private static final float SMALLEST_PEAK = 1e-12f;

    public String layerNorm(String x, String name, float epsilon) {
        return graph.node("LayerNormalization", x, graph.floats(weights.tensor(name + ".weight")), bias(name))
                .attribute("epsilon", epsilon)
                .output();
    }

    /** Maps the last axis of {@code x}. */
    public String linear(String x, String name, Precision precision) {
        Tensor weight = weights.tensor(name + ".weight");
        String bias = bias(name);
        return switch (precision) {
            case FLOAT32 ->
                plus(
                        graph.microsoft("FusedMatMul", x, graph.floats(weight))
                                .attribute("transB", 1)
                                .output(),
                        bias);
            case INT8 -> quantisedProduct(x, weight, bias);
            case INT8_PER_TOKEN, INT8_ALONE -> {
                String peaks = graph.op("ReduceMax", graph.op("Abs", x), graph.longs(-1));
                String scales = graph.op("Max", peaks, graph.floats(new float[] {SMALLEST_PEAK}));
                String unit = graph.op("Div", x, scales);
                String product = precision == Precision.INT8_ALONE
                        ? unitProduct(unit, weight)
                        : quantisedProduct(unit, weight, "");
                yield plus(graph.op("Mul", product, scales), bias);
            }
        };
    }

    /** Attention with no cache. Each input is [batch, tokens, width], and {@code scores} is from {@link #keyScores} or empty. */
    public String attention(String query, String key, String value, String scores, int heads) {
        // The two that are left out are a bias and a padding mask.
        String[] inputs =
                scores.isEmpty() ? new String[] {query, key, value} : new String[] {query, key, value, "", "", scores};
        return graph.microsoft("MultiHeadAttention", inputs)
                .attribute("num_heads", heads)
                .output();
    }

    /** Turns a number for each key into what attention adds to its scores, for every token of {@code queries}. */
    public String keyScores(String queries, String perKey) {
        String tokens = graph.node("Shape", queries)
                .attribute("start", 1)
                .attribute("end", 2)
                .output();
        return graph.op(
                "Expand",
                perKey,
                graph.node("Concat", graph.longs(1, 1), tokens, graph.longs(1))
                        .attribute("axis", 0)
                        .output());
    }

    /** The layer's bias as a constant, or the empty name if it has none. */
    public String bias(String name) {
        return weights.has(name + ".bias") ? graph.floats(weights.tensor(name + ".bias")) : "";
    }

    private String quantisedProduct(String x, Tensor weight, String bias) {
        Int8Matrix matrix = new Int8Matrix(weight);
        return graph.microsoft("DynamicQuantizeMatMul", x, matrix.addValues(graph), matrix.addScales(graph), "", bias)
                .output();
    }

    /** For values from -1 to 1. */
    private String unitProduct(String x, Tensor weight) {
        Int8Matrix matrix = new Int8Matrix(weight);
        String step = graph.floats(new float[] {1f / Byte.MAX_VALUE});
        String zero = graph.node("Cast", graph.longs(128))
                .attribute("to", DataType.UINT8_VALUE)
                .output();
        return graph.microsoft(
                        "MatMulIntegerToFloat",
                        graph.op("QuantizeLinear", x, step, zero),
                        matrix.addValues(graph),
                        step,
                        matrix.addScales(graph),
                        zero)
                .output();
    }

    private String plus(String x, String bias) {
        return bias.isEmpty() ? x : graph.op("Add", x, bias);
    }
}
