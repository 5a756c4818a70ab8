package dev.segue.text.gguf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.model.ModelSpec;
import dev.segue.models.ModelStore;
import dev.segue.models.Progress;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConversionTest {
    @Test
    void aBlockIsScaledToItsLargestValueAndRoundedAwayFromZero() {
        float[] values = new float[32];
        values[0] = -254;
        values[1] = 5;
        values[2] = -5;
        ByteBuffer block = ByteBuffer.allocate(34).order(ByteOrder.LITTLE_ENDIAN);
        TensorType.Q8_0.encode(values, 0, 32, block);

        assertThat(Float.float16ToFloat(block.getShort(0))).isEqualTo(2);
        assertThat(new byte[] {block.get(2), block.get(3), block.get(4), block.get(5)})
                .containsExactly(-127, 3, -3, 0);
    }

    @Test
    void theHalvesOfEachRotaryHeadAreInterleaved() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Weight.vector("bias", new float[] {0, 1, 2, 3, 4, 5, 6, 7})
                .withNeighboursPaired(4)
                .writeTo(out);
        float[] written = new float[8];
        ByteBuffer.wrap(out.toByteArray())
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer()
                .get(written);

        assertThat(written).containsExactly(0, 2, 1, 3, 4, 6, 5, 7);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            {"model_type": "qwen3"} => qwen3
            {"model_type": "idefics3", "text_config": {"model_type": "mistral"}} => mistral
            {"model_type": "llama", "hidden_act": "gelu"} => hidden_act gelu
            {"model_type": "llama", "rope_scaling": {"type": "yarn"}} => rope scaling yarn
            {"model_type": "llama", "quantization_config": {"quant_method": "awq"}} => quantized by awq
            {"model_type": "llama", "num_attention_heads": 0} => num_attention_heads
            {"model_type": "llama"} => Unigram split by Metaspace
            """)
    void whatCannotBeConvertedIsRefusedByName(String config, String name, @TempDir Path folder) throws IOException {
        Path checkpoint = Files.createDirectory(folder.resolve("checkpoint"));
        Files.writeString(checkpoint.resolve("config.json"), config);
        Files.writeString(checkpoint.resolve("tokenizer.json"), """
                {"model": {"type": "Unigram"}, "pre_tokenizer": {"type": "Metaspace"}}""");
        ModelStore store = ModelStore.fromEnvironment(
                Map.of("SEGUE_HOME", folder.resolve("home").toString()));

        assertThatThrownBy(() -> GgufFile.of(store, ModelSpec.of(checkpoint.toString()), Progress.NONE))
                .hasMessageContaining(name);
    }
}
