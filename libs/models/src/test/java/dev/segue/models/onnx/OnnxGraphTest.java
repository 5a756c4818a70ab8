package dev.segue.models.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OnnxTensor;
import dev.segue.models.Digests;
import dev.segue.models.ModelException;
import dev.segue.models.Safetensors;
import dev.segue.models.SafetensorsFile;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OnnxGraphTest {
    private final Random random = new Random(1);

    @TempDir
    Path folder;

    /** The last case is larger than a slab, and so is transposed in two passes. */
    @ParameterizedTest
    @CsvSource({"FLOAT32,200,96,0.0001", "INT8,200,96,0.08", "INT8_PER_TOKEN,200,96,0.08", "INT8,3000,3000,0.08"})
    void aLinearLayerIsAMatrixProduct(Precision precision, int outputs, int inputs, float error) throws IOException {
        float[] weight = noise(outputs * inputs, 1 / Math.sqrt(inputs));
        float[] bias = noise(outputs, 1);
        float[] x = noise(2 * inputs, 1);
        SafetensorsFile file =
                new SafetensorsFile().add("l.weight", weight, outputs, inputs).add("l.bias", bias, outputs);

        Path model = build(file, inputs, (layers, in) -> layers.linear(in, "l", precision));

        assertThat(run(model, x, inputs, new RunControl())).containsExactly(product(x, weight, bias), within(error));
    }

    /** If this fails, stored models are stale: add the new digest at the end, and raise the version to match. */
    @Test
    void theInt8VersionStandsForTheBytesThatAreWritten() throws IOException {
        List<String> digestByVersion = List.of("7d829a6695c1b7f86033ec727df027c61511925193da0bd27064b43eed20236f");
        SafetensorsFile file = new SafetensorsFile().add("l.weight", noise(48 * 33, 1), 48, 33);

        Path model = build(
                file,
                33,
                (layers, in) -> layers.linear(layers.linear(in, "l", Precision.INT8), "l", Precision.INT8_PER_TOKEN));

        assertThat(Digests.ofText(Digests.freshSha256(model) + Digests.freshSha256(folder.resolve("model.onnx.data"))))
                .isEqualTo(digestByVersion.getLast());
        assertThat(digestByVersion).hasSize(Layers.INT8_VERSION);
    }

    /** Equal inputs are all quantised to 255, the worst case for a core that adds pairs of products in 16 bits. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5})
    void theLargestProductsDoNotSaturateWhereverTheyLie(int spacing) throws IOException {
        float[] weight = new float[64 * 301];
        for (int i = 0; i < weight.length; i += spacing) {
            weight[i] = i / 301 % 2 == 0 ? 1 : -1;
        }
        float[] x = new float[8 * 301];
        Arrays.fill(x, 1);
        SafetensorsFile file = new SafetensorsFile().add("l.weight", weight, 64, 301);

        Path model = build(file, 301, (layers, in) -> layers.linear(in, "l", Precision.INT8));

        float[] expected = product(x, weight, new float[64]);
        assertThat(run(model, x, 301, new RunControl())).containsExactly(expected, within(3f / spacing));
        assertThat(run(model, Arrays.copyOf(x, 301), 301, new RunControl()))
                .containsExactly(Arrays.copyOf(expected, 64), within(3f / spacing));
    }

    @Test
    void perTokenScalesKeepOneHugeTokenFromFlatteningAnother() throws IOException {
        float[] weight = noise(64 * 64, 0.125);
        float[] x = noise(3 * 64, 1);
        Arrays.fill(x, 64, 128, 5000);
        Arrays.fill(x, 128, 192, 0);
        SafetensorsFile file = new SafetensorsFile().add("l.weight", weight, 64, 64);

        Path model = build(file, 64, (layers, in) -> layers.linear(in, "l", Precision.INT8_PER_TOKEN));

        float[] y = run(model, x, 64, new RunControl());
        assertThat(Arrays.copyOf(y, 64))
                .containsExactly(Arrays.copyOf(product(x, weight, new float[64]), 64), within(0.08f));
        assertThat(Arrays.copyOfRange(y, 128, 192)).containsExactly(new float[64], within(1e-6f));
    }

    @Test
    void aTerminatedControlRefusesEveryLaterRun() throws IOException {
        Path model =
                build(new SafetensorsFile(), 2, (layers, in) -> layers.graph().op("Neg", in));
        RunControl control = new RunControl();
        assertThat(run(model, new float[] {1, 2}, 2, control)).containsExactly(-1, -2);

        control.terminate();

        assertThatThrownBy(() -> run(model, new float[] {1, 2}, 2, control)).isInstanceOf(CancellationException.class);
    }

    @Test
    void cudaIsRefusedRatherThanReplacedByTheCpu() throws IOException {
        Path model =
                build(new SafetensorsFile(), 2, (layers, in) -> layers.graph().op("Neg", in));

        assertThatThrownBy(() -> OnnxSession.open(model, 1, "cuda"))
                .isInstanceOf(ModelException.class)
                .hasMessageContainingAll("cuda is not available", "ONNX Runtime's GPU build", "device: cpu");
        assertThatThrownBy(() -> OnnxSession.requireDevice("cuda:1")).hasMessageContaining("cuda is not available");
    }

    private Path build(SafetensorsFile file, int width, BiFunction<Layers, String, String> body) throws IOException {
        Path model = folder.resolve("model.onnx");
        try (Safetensors weights = Safetensors.open(List.of(file.write(folder.resolve("w.safetensors"))));
                OnnxGraph graph = new OnnxGraph(model)) {
            String x = graph.input("x", ElementType.FLOAT, 1, "tokens", width);
            graph.output("y", ElementType.FLOAT, body.apply(new Layers(graph, weights), x));
            graph.finish();
        }
        return model;
    }

    private static float[] run(Path model, float[] x, int width, RunControl control) {
        try (OnnxSession session = OnnxSession.open(model, 1, "cpu");
                OnnxTensor input = OnnxSession.tensor(FloatBuffer.wrap(x), 1, x.length / width, width);
                var result = session.run(Map.of("x", input), control)) {
            FloatBuffer output = ((OnnxTensor) result.get(0)).getFloatBuffer();
            float[] y = new float[output.remaining()];
            output.get(y);
            return y;
        }
    }

    private static float[] product(float[] x, float[] weight, float[] bias) {
        int inputs = weight.length / bias.length;
        float[] y = new float[x.length / inputs * bias.length];
        for (int at = 0; at < y.length; at++) {
            int output = at % bias.length;
            y[at] = bias[output];
            for (int i = 0; i < inputs; i++) {
                y[at] += x[at / bias.length * inputs + i] * weight[output * inputs + i];
            }
        }
        return y;
    }

    private float[] noise(int count, double deviation) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) random.nextGaussian(0, deviation);
        }
        return values;
    }
}
