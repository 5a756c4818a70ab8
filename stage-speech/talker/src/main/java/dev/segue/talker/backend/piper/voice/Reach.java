package dev.segue.talker.backend.piper.voice;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import java.util.HashMap;
import java.util.Map;

/** How far a convolutional graph looks to each side, which is the margin that makes a window equal to the whole. */
final class Reach {
    private final Map<String, Integer> samplesPerFrame = new HashMap<>();
    private final Map<String, Double> frames = new HashMap<>();

    /** {@code input} has one column for each frame. */
    Reach(GraphProto graph, String input) {
        samplesPerFrame.put(input, 1);
        for (NodeProto node : graph.getNodeList()) {
            int rate = node.getInputList().stream()
                    .mapToInt(this::samplesPerFrame)
                    .max()
                    .orElse(0);
            int stride = node.getOpType().equals("ConvTranspose") ? attribute(node, "strides") : 1;
            node.getOutputList().forEach(output -> samplesPerFrame.put(output, rate * stride));
        }
        for (NodeProto node : graph.getNodeList().reversed()) {
            double after = node.getOutputList().stream()
                    .mapToDouble(output -> frames.getOrDefault(output, 0.0))
                    .max()
                    .orElse(0);
            double own = ownSamples(node) / Math.max(1, samplesPerFrame(node.getOutput(0)));
            node.getInputList().forEach(value -> frames.merge(value, after + own, Math::max));
        }
    }

    /** 0 for a value that does not come from the input, such as a weight. */
    int samplesPerFrame(String value) {
        return samplesPerFrame.getOrDefault(value, 0);
    }

    /** How many frames of {@code value} on each side of a frame of output can change it. */
    int frames(String value) {
        return (int) Math.ceil(frames.getOrDefault(value, 0.0));
    }

    private static double ownSamples(NodeProto node) {
        int kernel = attribute(node, "kernel_shape");
        return switch (node.getOpType()) {
            case "Conv" -> (kernel - 1) * attribute(node, "dilations") / 2.0;
            case "ConvTranspose" -> (kernel + attribute(node, "strides")) / 2.0;
            default -> 0;
        };
    }

    private static int attribute(NodeProto node, String name) {
        return node.getAttributeList().stream()
                .filter(attribute -> attribute.getName().equals(name))
                .mapToInt(attribute -> (int) attribute.getInts(0))
                .findFirst()
                .orElse(1);
    }
}
