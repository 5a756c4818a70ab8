package dev.segue.vision.backend.idefics3;

import dev.segue.models.Checkpoint;
import dev.segue.models.Progress;
import dev.segue.models.Recipe;
import dev.segue.models.Safetensors;
import dev.segue.models.onnx.ElementType;
import dev.segue.models.onnx.Layers;
import dev.segue.models.onnx.OnnxGraph;
import dev.segue.models.onnx.Precision;
import dev.segue.models.onnx.TransformerBlock;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Builds the graph of a checkpoint's vision tower and connector.
 *
 * <p>The graph takes patches in any order, each with its position. Attention does not care about order, so the caller
 * puts the patches of each token side by side and the connector's pixel shuffle becomes a reshape. It also takes any
 * number of tokens, which makes warming up cheap.
 *
 * <p>With a scale for each token, every matrix of a block can be int8. That is closer to the checkpoint, quicker and
 * 85 MB smaller than one scale for all tokens, which needs the second feed-forward matrix in float32.
 */
record Idefics3Recipe(Precision precision) implements Recipe.Steps {
    static final String GRAPH_FILE = "vision.onnx";
    static final String PATCHES = "patches";
    static final String POSITIONS = "positions";

    private static final int VERSION = 2 + Layers.INT8_VERSION;
    private static final String TOWER = "model.vision_model.";
    private static final String CONNECTOR = "model.connector.modality_projection.proj";

    static Recipe forDevice(String device) {
        Precision precision = Precision.INT8_PER_TOKEN.on(device);
        return new Recipe(
                precision == Precision.FLOAT32 ? "idefics3-float32" : "idefics3-int8",
                VERSION,
                new Idefics3Recipe(precision));
    }

    @Override
    public void prepare(Checkpoint checkpoint, Path folder, Progress progress) throws IOException {
        Idefics3Config.requireSupported(checkpoint.source(), checkpoint.config());
        Idefics3Config config = Idefics3Config.read(
                checkpoint.source(), checkpoint.config(), checkpoint.json(Idefics3Config.PROCESSOR_FILE));
        checkpoint.copy(Idefics3Config.MODEL_FILE, folder);
        checkpoint.copy(Idefics3Config.PROCESSOR_FILE, folder);
        String label = "Preparing the vision encoder of " + checkpoint.source().shortName();
        try (Safetensors weights = checkpoint.weights();
                OnnxGraph graph = new OnnxGraph(folder.resolve(GRAPH_FILE))) {
            Layers layers = new Layers(graph, weights);
            TransformerBlock block = new TransformerBlock(
                    layers,
                    TransformerBlock.Names.SIGLIP,
                    config.heads(),
                    config.epsilon(),
                    config.activation(),
                    precision,
                    precision);
            String x = embed(layers, config);
            for (int layer = 0; layer < config.layers(); layer++) {
                progress.report(label, layer, config.layers());
                x = block.apply(x, TOWER + "encoder.layers." + layer + ".");
            }
            graph.output("embeddings", ElementType.FLOAT, connect(layers, config, x));
            graph.finish();
        }
        progress.report(label, config.layers(), config.layers());
    }

    /** A convolution whose stride is its size is a matrix product over patches. */
    private static String embed(Layers layers, Idefics3Config config) {
        OnnxGraph graph = layers.graph();
        String patches = graph.input(PATCHES, ElementType.FLOAT, 1, "count", config.patchValues());
        String positions = graph.input(POSITIONS, ElementType.INT64, 1, "count");
        String name = TOWER + "embeddings.patch_embedding";
        float[] kernel = layers.weights()
                .tensor(name + ".weight")
                .expect(config.width(), 3, config.patchSide(), config.patchSide())
                .read();
        String projected = graph.microsoft(
                        "FusedMatMul", patches, graph.floats(kernel, config.width(), config.patchValues()))
                .attribute("transB", 1)
                .output();
        String table = graph.floats(layers.weights()
                .tensor(TOWER + "embeddings.position_embedding.weight")
                .expect(config.patches(), config.width()));
        return graph.op("Add", graph.op("Add", projected, layers.bias(name)), graph.op("Gather", table, positions));
    }

    private static String connect(Layers layers, Idefics3Config config, String x) {
        int tokenWidth = config.width() * config.patchesPerToken();
        layers.weights().tensor(CONNECTOR + ".weight").expect(config.embeddingWidth(), tokenWidth);
        String normed = layers.layerNorm(x, TOWER + "post_layernorm", config.epsilon());
        String tokens = layers.graph().op("Reshape", normed, layers.graph().longs(-1, tokenWidth));
        return layers.linear(tokens, CONNECTOR, Precision.FLOAT32);
    }
}
