package dev.segue.talker.backend.piper.voice;

import static dev.segue.talker.graph.GraphCut.declare;
import static dev.segue.talker.graph.GraphCut.longs;
import static dev.segue.talker.graph.GraphCut.node;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.segue.talker.graph.GraphCut;
import java.util.HashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;

/**
 * A voice's vocoder, rewritten to give the same samples for less work.
 *
 * <ul>
 *   <li>Its convolutions become two-dimensional, one row high. ONNX Runtime has blocked kernels only for those, and
 *       they take a fifth less time.
 *   <li>A window's margins are trimmed before the second upsampling. Nearly all of the reach lies before that point and
 *       four fifths of the work after it.
 * </ul>
 *
 * @param marginFrames what a window needs on each side
 * @param innerMarginFrames what it still needs after the trim
 */
record VocoderGraph(GraphProto graph, int samplesPerFrame, int marginFrames, int innerMarginFrames) {
    static final String LATENTS = "segue.latents";
    /** The range of the input's frames that is left after the trim. */
    static final String KEEP_FROM = "segue.keep_from";

    static final String KEEP_TO = "segue.keep_to";

    private static final String SAMPLES = "segue.samples";

    static VocoderGraph of(GraphProto voice, Seams seams) {
        GraphProto flat = new GraphCut(voice)
                .input(LATENTS, seams.latents(), 1, seams.channels(), 1, -1)
                .keep(Voice.SPEAKER)
                .output(SAMPLES, voice.getOutput(0).getName())
                .build();
        var reach = new Reach(flat, LATENTS);
        String trimmed = flat.getNodeList().stream()
                .filter(node -> node.getOpType().equals("ConvTranspose"))
                .skip(1)
                .findFirst()
                .orElseThrow(() -> new NoSuchElementException("a second upsampling"))
                .getInput(0);

        GraphProto.Builder graph = flat.toBuilder().clearNode();
        Set<String> kernels = new HashSet<>();
        for (NodeProto original : flat.getNodeList()) {
            NodeProto.Builder node = original.toBuilder();
            boolean alongTime = reach.samplesPerFrame(node.getOutput(0)) > 0;
            if (alongTime && node.getOpType().startsWith("Conv")) {
                kernels.add(node.getInput(1));
                node.getAttributeBuilderList().forEach(VocoderGraph::addHeight);
                if (node.getInput(0).equals(trimmed)) {
                    node.setInput(0, trim(graph, trimmed, reach.samplesPerFrame(trimmed)));
                }
            } else if (alongTime && node.getOpType().equals("Add") && reach.samplesPerFrame(node.getInput(1)) == 0) {
                node.setInput(1, perChannel(graph, node.getInput(1)));
            }
            graph.addNode(node);
        }
        for (TensorProto.Builder weights : graph.getInitializerBuilderList()) {
            if (kernels.contains(weights.getName())) {
                List<Long> shape = List.of(weights.getDims(0), weights.getDims(1), 1L, weights.getDims(2));
                weights.clearDims().addAllDims(shape);
            }
        }
        return new VocoderGraph(
                graph.build(), reach.samplesPerFrame(SAMPLES), reach.frames(LATENTS), reach.frames(trimmed));
    }

    private static void addHeight(AttributeProto.Builder attribute) {
        List<Long> width = List.copyOf(attribute.getIntsList());
        switch (attribute.getName()) {
            case "kernel_shape", "strides", "dilations" -> attribute.clearInts().addAllInts(List.of(1L, width.get(0)));
            case "output_padding" -> attribute.clearInts().addAllInts(List.of(0L, width.get(0)));
            case "pads" -> attribute.clearInts().addAllInts(List.of(0L, width.get(0), 0L, width.get(1)));
            default -> {}
        }
    }

    private static String trim(GraphProto.Builder graph, String value, int samplesPerFrame) {
        graph.addInput(declare(KEEP_FROM, DataType.INT64, 1))
                .addInput(declare(KEEP_TO, DataType.INT64, 1))
                .addInitializer(longs("segue.rate", samplesPerFrame))
                .addInitializer(longs("segue.time_axis", 3))
                .addNode(node("Mul", "segue.from", KEEP_FROM, "segue.rate"))
                .addNode(node("Mul", "segue.to", KEEP_TO, "segue.rate"))
                .addNode(node("Slice", "segue.kept", value, "segue.from", "segue.to", "segue.time_axis"));
        return "segue.kept";
    }

    /** A voice with several speakers adds one value to each channel for the speaker. */
    private static String perChannel(GraphProto.Builder graph, String value) {
        graph.addInitializer(longs(value + ".shape", 1, -1, 1, 1))
                .addNode(node("Reshape", value + ".tall", value, value + ".shape"));
        return value + ".tall";
    }
}
