package dev.segue.talker.graph;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import ai.onnxruntime.OrtSession.SessionOptions.OptLevel;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ExtensionRegistryLite;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import com.google.protobuf.WireFormat;
import dev.segue.models.onnx.OnnxSession;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads an ONNX file a tensor at a time, moving the weights to a file of their own so that they never fill the heap. */
public final class SourceModel {
    /** Smaller tensors are shapes and axes, which shape inference must find in the graph itself. */
    private static final int MIN_EXTERNAL_BYTES = 1024;

    private final CodedInputStream in;
    private final OutputStream weights;
    private final String weightsName;
    private long weightsBytes;

    private SourceModel(InputStream in, OutputStream weights, String weightsName) {
        this.in = CodedInputStream.newInstance(in);
        this.weights = weights;
        this.weightsName = weightsName;
    }

    /** The result refers to {@code weights} by its name alone. */
    public static ModelProto read(Path onnx, Path weights) throws IOException {
        try (InputStream in = Files.newInputStream(onnx);
                OutputStream out = Files.newOutputStream(weights)) {
            return new SourceModel(in, out, String.valueOf(weights.getFileName())).model();
        }
    }

    /**
     * Writes a part of what was read, with weights of its own. Only the basic optimisations suit every device, but they
     * are the slow ones: they fold thousands of constants.
     */
    public static void save(ModelProto model, GraphProto graph, Path file) throws IOException {
        Path draft = Files.write(
                file.resolveSibling("draft.onnx"),
                model.toBuilder().setGraph(graph).build().toByteArray());
        OnnxSession.open(draft, 1, "cpu", options -> {
                    options.setOptimizationLevel(OptLevel.BASIC_OPT);
                    options.setOptimizedModelFilePath(file.toString());
                    options.addConfigEntry(
                            "session.optimized_model_external_initializers_file_name", file.getFileName() + ".data");
                    options.addConfigEntry("session.disable_prepacking", "1");
                })
                .close();
        Files.delete(draft);
    }

    private ModelProto model() throws IOException {
        ModelProto.Builder model = ModelProto.newBuilder();
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            switch (WireFormat.getTagFieldNumber(tag)) {
                case ModelProto.IR_VERSION_FIELD_NUMBER -> model.setIrVersion(in.readInt64());
                case ModelProto.OPSET_IMPORT_FIELD_NUMBER -> model.addOpsetImport(message(OperatorSetIdProto.parser()));
                case ModelProto.GRAPH_FIELD_NUMBER -> model.setGraph(graph());
                default -> in.skipField(tag);
            }
        }
        return model.build();
    }

    private GraphProto graph() throws IOException {
        int outer = in.pushLimit(in.readRawVarint32());
        GraphProto.Builder graph = GraphProto.newBuilder();
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            switch (WireFormat.getTagFieldNumber(tag)) {
                case GraphProto.NODE_FIELD_NUMBER -> graph.addNode(message(NodeProto.parser()));
                case GraphProto.INITIALIZER_FIELD_NUMBER ->
                    graph.addInitializer(moveOut(message(TensorProto.parser())));
                case GraphProto.INPUT_FIELD_NUMBER -> graph.addInput(message(ValueInfoProto.parser()));
                case GraphProto.OUTPUT_FIELD_NUMBER -> graph.addOutput(message(ValueInfoProto.parser()));
                default -> in.skipField(tag);
            }
        }
        in.popLimit(outer);
        return graph.build();
    }

    private TensorProto moveOut(TensorProto tensor) throws IOException {
        if (tensor.getExternalDataCount() > 0) {
            throw new InvalidProtocolBufferException("its weights are in another file");
        }
        int bytes = tensor.getRawData().size();
        if (bytes < MIN_EXTERNAL_BYTES) {
            return tensor;
        }
        TensorProto.Builder moved =
                tensor.toBuilder().clearRawData().setDataLocation(TensorProto.DataLocation.EXTERNAL);
        moved.addExternalDataBuilder().setKey("location").setValue(weightsName);
        moved.addExternalDataBuilder().setKey("offset").setValue(Long.toString(weightsBytes));
        moved.addExternalDataBuilder().setKey("length").setValue(Integer.toString(bytes));
        tensor.getRawData().writeTo(weights);
        weightsBytes += bytes;
        return moved.build();
    }

    private <T extends MessageLite> T message(Parser<T> parser) throws IOException {
        return in.readMessage(parser, ExtensionRegistryLite.getEmptyRegistry());
    }
}
