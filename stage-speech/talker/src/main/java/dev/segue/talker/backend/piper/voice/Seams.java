package dev.segue.talker.backend.piper.voice;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import dev.segue.talker.graph.GraphCut;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Predicate;

/**
 * The values at which a Piper voice, which is a VITS model, comes apart. They are found by the graph's shape, because
 * each version of PyTorch names its nodes differently.
 *
 * <pre>
 * encoder: ids, durationNoise -> mean, logScale, durations         one column for each id
 *          prior = repeat(mean) + noise * exp(repeat(logScale))    one column for each frame; done in Java
 * flow:    prior -> latents
 * vocoder: latents -> samples
 * </pre>
 */
record Seams(
        String durationNoise,
        String mean,
        String logScale,
        String durations,
        String prior,
        String frameMask,
        String latents,
        long channels) {

    /** @throws NoSuchElementException if the graph is of another shape; the message names what it lacks */
    static Seams of(GraphProto graph) {
        List<NodeProto> nodes = graph.getNodeList();
        TensorProto firstWeights = graph.getInitializerList().stream()
                .filter(weights -> weights.getName().endsWith("dec.conv_pre.weight") && weights.getDimsCount() == 3)
                .findFirst()
                .orElseThrow(() -> new NoSuchElementException("dec.conv_pre.weight"));
        String latents = GraphCut.reader(nodes, "Conv", firstWeights.getName()).getInput(0);

        NodeProto ceil = first(nodes, "Ceil", _ -> true);
        int split = nodes.indexOf(ceil);
        NodeProto durationNoise = first(nodes.subList(0, split), "RandomNormalLike", _ -> true);
        NodeProto priorNoise = first(nodes.subList(split, nodes.size()), "RandomNormalLike", _ -> true);
        NodeProto spread = GraphCut.reader(nodes, "Mul", priorNoise.getOutput(0));
        String frameMean = priorNoise.getInput(0);
        String frameLogScale = maker(nodes, "Exp", spread.getInput(1)).getInput(0);
        return new Seams(
                durationNoise.getOutput(0),
                beforeRepeat(nodes, frameMean),
                beforeRepeat(nodes, frameLogScale),
                ceil.getOutput(0),
                GraphCut.reader(nodes, "Add", frameMean).getOutput(0),
                maker(nodes, "Mul", latents).getInput(1),
                latents,
                firstWeights.getDims(1));
    }

    /** VITS repeats a column for each of its frames as {@code (path @ x.T).T}. */
    private static String beforeRepeat(List<NodeProto> nodes, String repeated) {
        NodeProto product =
                maker(nodes, "MatMul", maker(nodes, "Transpose", repeated).getInput(0));
        return maker(nodes, "Transpose", product.getInput(1)).getInput(0);
    }

    private static NodeProto maker(List<NodeProto> nodes, String type, String value) {
        return first(nodes, type, node -> node.getOutputList().contains(value));
    }

    private static NodeProto first(List<NodeProto> nodes, String type, Predicate<NodeProto> test) {
        return GraphCut.first(
                nodes,
                "the expected " + type + " node",
                node -> node.getOpType().equals(type) && test.test(node));
    }
}
