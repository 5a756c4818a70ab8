package dev.segue.talker.backend.piper.voice;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.TensorShapeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The part of a graph that makes some of its values from others. */
final class GraphCut {
    private final GraphProto whole;
    private final GraphProto.Builder part = GraphProto.newBuilder().setName("part");
    private final List<NodeProto> outputs = new ArrayList<>();
    private final Set<String> given = new HashSet<>();

    GraphCut(GraphProto whole) {
        this.whole = whole;
    }

    /** Feeds {@code value} from a new input. A dimension of -1 is free. */
    GraphCut input(String name, String value, long... shape) {
        part.addInput(declare(name, DataType.FLOAT, shape)).addNode(node("Identity", value, name));
        given.add(value);
        return this;
    }

    /** Replaces a mask, which is all ones when a batch holds one phrase. */
    GraphCut ones(String value) {
        part.addInitializer(TensorProto.newBuilder()
                .setName(value)
                .setDataType(DataType.FLOAT_VALUE)
                .addFloatData(1));
        given.add(value);
        return this;
    }

    GraphCut output(String name, String value) {
        ValueInfoProto.Builder output = declare(name, DataType.FLOAT).toBuilder();
        output.getTypeBuilder().getTensorTypeBuilder().clearShape();
        part.addOutput(output);
        outputs.add(node("Identity", name, value));
        return this;
    }

    /** Takes the nodes, weights and inputs of the whole that the outputs need, and always the speaker's id. */
    GraphProto build() {
        Set<String> needed = new HashSet<>();
        outputs.forEach(output -> needed.add(output.getInput(0)));
        List<NodeProto> nodes = new ArrayList<>();
        for (NodeProto node : whole.getNodeList().reversed()) {
            if (node.getOutputList().stream().anyMatch(value -> needed.contains(value) && !given.contains(value))) {
                nodes.add(node);
                addInputs(node, needed);
            }
        }
        whole.getInputList().stream()
                .filter(input ->
                        needed.contains(input.getName()) || input.getName().equals(Voice.SPEAKER))
                .forEach(part::addInput);
        whole.getInitializerList().stream()
                .filter(weights -> needed.contains(weights.getName()))
                .forEach(part::addInitializer);
        return part.addAllNode(nodes.reversed()).addAllNode(outputs).build();
    }

    static NodeProto node(String type, String output, String... inputs) {
        return NodeProto.newBuilder()
                .setOpType(type)
                .addAllInput(List.of(inputs))
                .addOutput(output)
                .build();
    }

    static TensorProto longs(String name, long... values) {
        return TensorProto.newBuilder()
                .setName(name)
                .setDataType(DataType.INT64_VALUE)
                .addDims(values.length)
                .addAllInt64Data(Arrays.stream(values).boxed().toList())
                .build();
    }

    static ValueInfoProto declare(String name, DataType type, long... shape) {
        ValueInfoProto.Builder value = ValueInfoProto.newBuilder().setName(name);
        TensorShapeProto.Builder dimensions = value.getTypeBuilder()
                .getTensorTypeBuilder()
                .setElemType(type.getNumber())
                .getShapeBuilder();
        for (long size : shape) {
            if (size < 0) {
                dimensions.addDimBuilder().setDimParam(name + "_length");
            } else {
                dimensions.addDimBuilder().setDimValue(size);
            }
        }
        return value.build();
    }

    /** The branches of an If read values from around them without listing them. */
    private static void addInputs(NodeProto node, Set<String> needed) {
        node.getInputList().stream().filter(input -> !input.isEmpty()).forEach(needed::add);
        for (AttributeProto attribute : node.getAttributeList()) {
            attribute.getG().getNodeList().forEach(inner -> addInputs(inner, needed));
        }
    }
}
