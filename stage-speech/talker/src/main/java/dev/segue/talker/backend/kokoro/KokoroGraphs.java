package dev.segue.talker.backend.kokoro;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.segue.models.Checkpoint;
import dev.segue.models.ModelException;
import dev.segue.models.Progress;
import dev.segue.models.Recipe;
import dev.segue.talker.graph.GraphCut;
import dev.segue.talker.graph.SourceModel;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Takes Kokoro's graph apart so that it can be run a window at a time.
 *
 * <pre>
 * planner: ids, style, speed -> durations, pitch, latents      80 frames a second
 * coarse:  latents, excitation -> features                     800 a second
 * fine:    features, excitation -> samples
 * gauge:   ids, style, speed -> samples, and the norms that made them
 * </pre>
 *
 * <p>As published, the decoder normalises each layer by its mean and variance over the whole utterance, so no sample is
 * known until all are. Here each such layer is a scale and a shift that the gauge has measured once for the voice. They
 * stand for a voice only together: with some layers fixed and others not, or with another utterance's decoder style, a
 * short phrase comes out silent.
 */
final class KokoroGraphs {
    static final Recipe RECIPE = new Recipe("kokoro-split", 1, KokoroGraphs::prepare);

    static final String PLANNER = "planner.onnx";
    static final String COARSE = "coarse.onnx";
    static final String FINE = "fine.onnx";
    static final String GAUGE = "gauge.onnx";
    static final String HARMONICS = "harmonics.json";

    /** Each norm's scales and then its shifts, end to end. */
    static final String NORMS = "segue.norms";

    static final String LATENTS = "segue.latents";
    static final String FEATURES = "segue.features";
    static final String EXCITATION = "segue.excitation";
    static final int LATENT_CHANNELS = 512;
    static final int FEATURE_CHANNELS = 256;

    private static final String GENERATOR = "/decoder/decoder/generator/";
    private static final String LATENTS_SEAM = "/decoder/decoder/decode.3/Div_4_output_0";
    private static final String FEATURES_SEAM = GENERATOR + "LeakyRelu_1_output_0";
    private static final String EXCITATION_SEAM = GENERATOR + "Concat_3_output_0";
    private static final String SAMPLES_SEAM = "waveform";
    private static final int STEPS = 5;

    /** The values of {@code output = gain * (input - mean) / deviation + bias}. */
    private record Norm(
            String input, String mean, String deviation, String gain, String bias, String output, long channels) {}

    private final GraphProto whole;

    private KokoroGraphs(GraphProto whole) {
        this.whole = whole;
    }

    private static void prepare(Checkpoint source, Path folder, Progress progress) throws IOException {
        Path onnx = source.file(source.source().shortName());
        Path weights = folder.resolve("source.weights");
        String label = "Preparing Kokoro";
        progress.report(label, 0, STEPS);
        try {
            ModelProto model = SourceModel.read(onnx, weights);
            var graphs = new KokoroGraphs(model.getGraph());
            Files.writeString(folder.resolve(HARMONICS), graphs.harmonics().toString());
            int done = 1;
            for (Map.Entry<String, GraphProto> part : graphs.parts().entrySet()) {
                SourceModel.save(model, part.getValue(), folder.resolve(part.getKey()));
                progress.report(label, ++done, STEPS);
            }
        } catch (InvalidProtocolBufferException e) {
            throw ModelException.invalid("%s cannot be read as an ONNX model (%s). Download it again."
                    .formatted(source.source(), e.getMessage()));
        } catch (NoSuchElementException e) {
            throw ModelException.unsupportedArchitecture(
                    source.source(),
                    "a graph without " + e.getMessage(),
                    "the float32 graph of " + KokoroBackend.DEFAULT_MODEL);
        }
        Files.delete(weights);
    }

    private Map<String, GraphProto> parts() {
        Stream.of(LATENTS_SEAM, FEATURES_SEAM, EXCITATION_SEAM, SAMPLES_SEAM).forEach(this::maker);
        Set<String> means = whole.getNodeList().stream()
                .filter(node ->
                        node.getOpType().equals("ReduceMean") && node.getName().startsWith("/decoder/"))
                .map(node -> node.getOutput(0))
                .collect(Collectors.toSet());
        List<Norm> norms = whole.getNodeList().stream()
                .filter(node -> node.getOpType().equals("Sub") && means.contains(node.getInput(1)))
                .flatMap(this::norms)
                .toList();
        GraphProto steady = withGiven(norms);
        return Map.of(
                GAUGE,
                        new GraphCut(withMeasured(norms))
                                .output("segue.samples", SAMPLES_SEAM)
                                .output("segue.measured", NORMS)
                                .build(),
                PLANNER,
                        new GraphCut(steady)
                                .output("segue.durations", "/encoder/Clip_output_0")
                                .output("segue.pitch", "/encoder/Reshape_output_0")
                                .output(LATENTS, LATENTS_SEAM)
                                .build(),
                COARSE,
                        excited(steady)
                                .input(LATENTS, LATENTS_SEAM, 1, LATENT_CHANNELS, -1)
                                .output(FEATURES, FEATURES_SEAM)
                                .build(),
                FINE,
                        excited(steady)
                                .input(FEATURES, FEATURES_SEAM, 1, FEATURE_CHANNELS, -1)
                                .output("segue.samples", SAMPLES_SEAM)
                                .build());
    }

    private static GraphCut excited(GraphProto graph) {
        return new GraphCut(graph).input(EXCITATION, EXCITATION_SEAM, 1, Excitation.CHANNELS, -1);
    }

    /** Layers that have the same input share its mean and its deviation. */
    private Stream<Norm> norms(NodeProto centring) {
        NodeProto division = reader("Div", centring.getOutput(0));
        return whole.getNodeList().stream()
                .filter(node -> node.getInputList().contains(division.getOutput(0)))
                .map(scaling -> norm(centring, division, scaling));
    }

    private Norm norm(NodeProto centring, NodeProto division, NodeProto scaling) {
        NodeProto shifting = reader("Add", scaling.getOutput(0));
        // One layer makes the gains and the biases from the style.
        NodeProto styling = maker(maker(maker(shifting.getInput(1)).getInput(0)).getInput(0));
        return new Norm(
                centring.getInput(0),
                centring.getInput(1),
                division.getInput(1),
                scaling.getInput(0),
                shifting.getInput(1),
                shifting.getOutput(0),
                weights(styling.getInput(1)).getDims(0) / 2);
    }

    private GraphProto withMeasured(List<Norm> norms) {
        GraphProto.Builder graph = whole.toBuilder();
        List<String> measured = new ArrayList<>();
        for (Norm norm : norms) {
            String name = norm.output();
            graph.addNode(GraphCut.node("Div", name + ".scale", norm.gain(), norm.deviation()))
                    .addNode(GraphCut.node("Mul", name + ".offset", norm.mean(), name + ".scale"))
                    .addNode(GraphCut.node("Sub", name + ".shift", norm.bias(), name + ".offset"));
            measured.addAll(List.of(name + ".scale", name + ".shift"));
        }
        return graph.addNode(alongChannels(GraphCut.node("Concat", NORMS, measured.toArray(String[]::new)).toBuilder()))
                .build();
    }

    private GraphProto withGiven(List<Norm> norms) {
        long[] sizes = norms.stream()
                .flatMapToLong(norm -> LongStream.of(norm.channels(), norm.channels()))
                .toArray();
        NodeProto.Builder split =
                GraphCut.node("Split", "", NORMS, "segue.sizes").toBuilder().clearOutput();
        norms.forEach(norm -> split.addOutput(norm.output() + ".scale").addOutput(norm.output() + ".shift"));
        GraphProto.Builder graph = whole.toBuilder()
                .clearNode()
                .addInput(GraphCut.declare(
                        NORMS, DataType.FLOAT, 1, Arrays.stream(sizes).sum(), 1))
                .addInitializer(GraphCut.longs("segue.sizes", sizes))
                .addNode(alongChannels(split));
        Map<String, Norm> byOutput = norms.stream().collect(Collectors.toMap(Norm::output, norm -> norm));
        for (NodeProto node : whole.getNodeList()) {
            String name = node.getOutput(0);
            Norm norm = byOutput.get(name);
            if (norm == null) {
                graph.addNode(node);
            } else {
                graph.addNode(GraphCut.node("Mul", name + ".scaled", norm.input(), name + ".scale"))
                        .addNode(GraphCut.node("Add", name, name + ".scaled", name + ".shift"));
            }
        }
        return graph.build();
    }

    /** How the model mixes the harmonics of the pitch. */
    private JsonNode harmonics() {
        String mixed = GENERATOR + "m_source/l_linear/MatMul_output_0";
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("bias", floats(reader("Add", mixed).getInput(0)).get());
        ArrayNode weights = json.putArray("weights");
        for (FloatBuffer values = floats(maker(mixed).getInput(1)); values.hasRemaining(); ) {
            weights.add(values.get());
        }
        return json;
    }

    private static NodeProto.Builder alongChannels(NodeProto.Builder node) {
        return node.addAttribute(AttributeProto.newBuilder()
                .setName("axis")
                .setType(AttributeProto.AttributeType.INT)
                .setI(1));
    }

    private FloatBuffer floats(String name) {
        return weights(name)
                .getRawData()
                .asReadOnlyByteBuffer()
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer();
    }

    private TensorProto weights(String name) {
        return whole.getInitializerList().stream()
                .filter(tensor -> tensor.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new NoSuchElementException(name));
    }

    private NodeProto maker(String value) {
        return GraphCut.first(
                whole.getNodeList(), value, node -> node.getOutputList().contains(value));
    }

    private NodeProto reader(String type, String value) {
        return GraphCut.reader(whole.getNodeList(), type, value);
    }
}
