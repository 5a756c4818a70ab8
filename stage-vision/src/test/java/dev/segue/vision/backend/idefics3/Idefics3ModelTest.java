package dev.segue.vision.backend.idefics3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.model.ModelSpec;
import dev.segue.models.ModelStore;
import dev.segue.models.Progress;
import dev.segue.models.onnx.RunControl;
import dev.segue.v1.ImageDetail;
import dev.segue.vision.image.Picture;
import dev.segue.vision.image.Size;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A checkpoint that shares no size with SmolVLM. */
class Idefics3ModelTest {
    private static final String CONFIG = """
            {"model_type": "idefics3", "scale_factor": 3, "text_config": {"hidden_size": 10},
             "vision_config": {"image_size": 42, "patch_size": 7, "hidden_size": 16, "num_hidden_layers": 1,
                               "num_attention_heads": 2, "hidden_act": "gelu"}}""";

    @TempDir
    Path folder;

    @TempDir
    Path home;

    @Test
    void theGraphAndTheTilesFollowTheConfig() throws IOException {
        Idefics3Model model = prepare(CONFIG);

        assertThat(model.tiler().grid(new Size(300, 200), ImageDetail.IMAGE_DETAIL_HIGH))
                .isEqualTo(new Grid(2, 3, 42, new Size(126, 84)));
        try (ViewEncoder encoder = model.load(1)) {
            assertThat(encoder.tokens()).isEqualTo(4);
            assertThat(encoder.encode(Picture.white(new Size(42, 42)), new RunControl())
                            .size())
                    .isEqualTo(4 * 10 * Float.BYTES);
        }
    }

    @Test
    void anotherArchitectureIsRefusedByName() {
        assertThatThrownBy(() -> prepare(CONFIG.replace("idefics3", "qwen2_vl")))
                .hasMessageContainingAll("unsupported architecture 'qwen2_vl'", "SmolVLM");
    }

    @Test
    void weightsOfAnotherSizeAreRefused() {
        assertThatThrownBy(() -> prepare(CONFIG.replace("10", "12"))).hasMessageContainingAll("[10, 144]", "[12, 144]");
    }

    private Idefics3Model prepare(String config) throws IOException {
        Files.writeString(folder.resolve("config.json"), config);
        Files.writeString(folder.resolve("preprocessor_config.json"), "{\"size\": {\"longest_edge\": 126}}");
        Files.write(folder.resolve("model.safetensors"), zeros(shapes()));
        ModelStore store = ModelStore.fromEnvironment(Map.of("SEGUE_HOME", home.toString()));
        return Idefics3Model.prepare(
                store, new Idefics3Backend(ModelSpec.of(folder.toString()), "cpu", 16, 1, 0), Progress.NONE);
    }

    private static Map<String, int[]> shapes() {
        Map<String, int[]> shapes = new LinkedHashMap<>();
        String block = "vision_model.encoder.layers.0.";
        shapes.put("connector.modality_projection.proj.weight", new int[] {10, 144});
        shapes.put("vision_model.embeddings.patch_embedding.weight", new int[] {16, 3, 7, 7});
        shapes.put("vision_model.embeddings.patch_embedding.bias", new int[] {16});
        shapes.put("vision_model.embeddings.position_embedding.weight", new int[] {36, 16});
        shapes.put(block + "mlp.fc1.weight", new int[] {24, 16});
        shapes.put(block + "mlp.fc2.weight", new int[] {16, 24});
        for (String part : List.of("q", "k", "v", "out")) {
            shapes.put(block + "self_attn." + part + "_proj.weight", new int[] {16, 16});
        }
        for (String norm : List.of(block + "layer_norm1", block + "layer_norm2", "vision_model.post_layernorm")) {
            shapes.put(norm + ".weight", new int[] {16});
            shapes.put(norm + ".bias", new int[] {16});
        }
        return shapes;
    }

    private static byte[] zeros(Map<String, int[]> shapes) {
        StringJoiner header = new StringJoiner(",", "{", "}");
        int end = 0;
        for (Map.Entry<String, int[]> tensor : shapes.entrySet()) {
            int begin = end;
            end += Arrays.stream(tensor.getValue()).reduce(Float.BYTES, Math::multiplyExact);
            header.add("\"model.%s\":{\"dtype\":\"F32\",\"shape\":%s,\"data_offsets\":[%d,%d]}"
                    .formatted(tensor.getKey(), Arrays.toString(tensor.getValue()), begin, end));
        }
        byte[] text = header.toString().getBytes(UTF_8);
        return ByteBuffer.allocate(Long.BYTES + text.length + end)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(text.length)
                .put(text)
                .array();
    }
}
