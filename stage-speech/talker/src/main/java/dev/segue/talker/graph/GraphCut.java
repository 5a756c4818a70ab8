package dev.segue.talker.graph;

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
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.function.Predicate;

/** The part of a graph that makes some of its values from others. */
public final class GraphCut {
    private final GraphProto whole;
    private final GraphProto.Builder part = GraphProto.newBuilder().setName("part");
    private final List<NodeProto> outputs = new ArrayList<>();
    private final Set<String> given = new HashSet<>();
    private final Set<String> kept = new HashSet<>();

    public GraphCut(GraphProto whole) {
        this.whole = whole;
    }

    /** Feeds {@code value} from a new input. A dimension of -1 is free. */
    public GraphCut input(String name, String value, long... shape) {
        part.addInput(declare(name, DataType.FLOAT, shape)).addNode(node("Identity", value, name));
        given.add(value);
        return this;
    }

    /** Replaces a mask, which is all ones when a batch holds one phrase. */
    public GraphCut ones(String value) {
        part.addInitializer(TensorProto.newBuilder()
                .setName(value)
                .setDataType(DataType.FLOAT_VALUE)
                .addFloatData(1));
        given.add(value);
        return this;
    }

    /** Keeps one of the whole's inputs, if it has that, even if no output needs it. */
    public GraphCut keep(String input) {
        kept.add(input);
        return this;
    }

    public GraphCut output(String name, String value) {
        ValueInfoProto.Builder output = declare(name, DataType.FLOAT).toBuilder();
        output.getTypeBuilder().getTensorTypeBuilder().clearShape();
        part.addOutput(output);
        outputs.add(node("Identity", name, value));
        return this;
    }

    /** Takes the nodes, weights and inputs of the whole that the outputs need. */
    public GraphProto build() {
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
                .filter(input -> needed.contains(input.getName()) || kept.contains(input.getName()))
                .forEach(part::addInput);
        whole.getInitializerList().stream()
                .filter(weights -> needed.contains(weights.getName()))
                .forEach(part::addInitializer);
        return part.addAllNode(nodes.reversed()).addAllNode(outputs).build();
    }

    public static NodeProto node(String type, String output, String... inputs) {
        return NodeProto.newBuilder()
                .setOpType(type)
                .addAllInput(List.of(inputs))
                .addOutput(output)
                .build();
    }

    public static TensorProto longs(String name, long... values) {
        return TensorProto.newBuilder()
                .setName(name)
                .setDataType(DataType.INT64_VALUE)
                .addDims(values.length)
                .addAllInt64Data(Arrays.stream(values).boxed().toList())
                .build();
    }

    public static ValueInfoProto declare(String name, DataType type, long... shape) {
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

    /** If none passes, this throws a {@link NoSuchElementException} that names {@code what} was sought. */
    public static NodeProto first(List<NodeProto> nodes, String what, Predicate<NodeProto> test) {
        return nodes.stream().filter(test).findFirst().orElseThrow(() -> new NoSuchElementException(what));
    }

    public static NodeProto reader(List<NodeProto> nodes, String type, String value) {
        return first(
                nodes,
                "the expected " + type + " node",
                node -> node.getOpType().equals(type) && node.getInputList().contains(value));
    }

    /** The branches of an If read values from around them without listing them. */
    private static void addInputs(NodeProto node, Set<String> needed) {
        node.getInputList().stream().filter(input -> !input.isEmpty()).forEach(needed::add);
        for (AttributeProto attribute : node.getAttributeList()) {
            attribute.getG().getNodeList().forEach(inner -> addInputs(inner, needed));
        }
    }
}
