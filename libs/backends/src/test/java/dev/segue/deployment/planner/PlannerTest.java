package dev.segue.deployment.planner;

import static dev.segue.deployment.ByteSizes.GIB;
import static dev.segue.deployment.ByteSizes.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.host.Gpus;
import dev.segue.deployment.model.GgufHeaders;
import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.models.ModelStore;
import dev.segue.text.backend.llamaserver.LlamaServerBackend;
import dev.segue.text.external.PinnedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlannerTest {
    /** 32 layers of keys and values, each 5 heads of 64 float16 numbers. */
    private static final long KV_BYTES_PER_TOKEN = 32 * 2 * 5 * 64 * 2;

    @TempDir
    private Path folder;

    @BeforeEach
    void writeModels() throws IOException {
        Files.write(folder.resolve("model.gguf"), GgufHeaders.small());
        checkpoint("vlm", """
                {"model_type": "idefics3", "vision_config": {}, "text_config": {"hidden_size": 960, "vocab_size": 3,
                 "num_hidden_layers": 32, "num_attention_heads": 15, "num_key_value_heads": 5}}""");
        checkpoint("text", "{\"model_type\": \"llama\", \"hidden_size\": 576, \"num_attention_heads\": 9}");
    }

    @Test
    void aBudgetedLlamaServerIsPlannedAsWritten() {
        Plan plan = plan("""
                pipeline: text
                async_chunk: false
                stages:
                  - stage_id: 0
                    backend: {name: external.llamacpp.text.v1, model_file: model.gguf, model_sha256: %1$s, server_bin: bin/llama-server, server_sha256: %1$s, log_file: server.log, device: cpu, expected_device_name: null, context_tokens: 4096, max_new_tokens: 96, max_io_bytes: 1048576, memory_overhead_bytes: 2147483648}
                    resource_budget: {capacities: {host_ram: 12884901888}, demands: {host_ram: 4294967296}}
                """.formatted("AB".repeat(32))).plan();

        StagePlan stage = plan.stages().getFirst();
        LlamaServerBackend server = (LlamaServerBackend) stage.backend();
        assertThat(plan.capacities()).isEqualTo(Map.of("host_ram", 12 * GIB));
        assertThat(stage.demands()).isEqualTo(Map.of("host_ram", 4 * GIB));
        assertThat(stage.limits().maxNewTokens()).isEqualTo(96);
        assertThat(server.server()).isEqualTo(new PinnedFile(folder.resolve("bin/llama-server"), "ab".repeat(32)));
        assertThat(server.expectedDeviceName()).isNull();
    }

    @Test
    void theKeyValueCacheFollowsTheModelWhateverItsForm() {
        for (String model : new String[] {"model.gguf", "./vlm"}) {
            String yaml = "stages: [{backend: {name: llamacpp.text.v1, model: " + model + ", context_tokens: %d}}]";

            assertThat(kvBytes(plan(yaml.formatted(3072))) - kvBytes(plan(yaml.formatted(2048))))
                    .isEqualTo(1024 * KV_BYTES_PER_TOKEN);
        }
    }

    @Test
    void whatAStageNeedsMustFitItsDemandToTheByte() {
        String yaml = """
                stages:
                  - backend: {name: llamacpp.text.v1, model: model.gguf, memory_overhead_bytes: 77}
                    resource_budget: {demands: {host_ram: %d}}
                """;
        Footprint footprint = plan(yaml.formatted(8 * GIB)).footprints().get(0);
        long needed = footprint.totalBytes();

        assertThat(plan(yaml.formatted(needed)).plan().stages().getFirst().heapBytes())
                .isEqualTo(footprint.heapBytes());
        assertThat(plan(yaml.formatted(needed + 40 * MIB))
                        .plan()
                        .stages()
                        .getFirst()
                        .heapBytes())
                .isEqualTo(footprint.heapBytes() + 10 * MIB);
        assertRefused(
                yaml.formatted(needed - 1),
                "line 2",
                "exceed reservation",
                "weights",
                "key-value cache",
                "caches",
                "heap",
                "memory_overhead_bytes 77 bytes",
                Long.toString(needed),
                Long.toString(needed - 1));
    }

    @Test
    void replicasMustFitThePoolThatAllStagesAgreeOn() {
        String yaml = """
                stages:
                  - backend: {name: onnx.piper.v1}
                    replicas: 2
                    resource_budget: {capacities: {host_ram: %s}, demands: {host_ram: 2GiB}}
                  - backend: {name: pixels.v1}
                    resource_budget: {capacities: {host_ram: %s}, demands: {host_ram: 2GiB}}
                """;
        assertThat(plan(yaml.formatted("6GiB", 6 * GIB)).plan().capacities()).containsEntry("host_ram", 6 * GIB);
        assertRefused(yaml.formatted("5GiB", "5GiB"), "host_ram", "6442450944", "5368709120", "talker-1");
        assertRefused(yaml.formatted("6GiB", "7GiB"), "different capacities", "6442450944", "7516192768");
    }

    @Test
    void withoutABudgetThePoolIsWhatLocalStagesDemand() {
        Plan plan = plan("""
                stages:
                  - {backend: {name: onnx.piper.v1}, replicas: 3}
                  - {backend: {name: llamacpp.text.v1, model: ./absent}, endpoint: 'thinker:9090'}
                """).plan();

        assertThat(plan.capacities())
                .isEqualTo(Map.of(
                        "host_ram", 3 * plan.stages().getFirst().demands().get("host_ram")));
    }

    @Test
    void aCommandNeedsABudgetAndAGpuMustHoldItsModel() {
        assertRefused(
                "stages: [{backend: {name: external.openai.v1, base_url: 'http://h/v1', model: m, command: [vllm]}}]",
                "resource_budget.demands.host_ram");
        assertRefused(
                "stages: [{replicas: 2, backend: {name: external.openai.v1, base_url: 'http://h/v1', model: m, command: [vllm]}}]",
                "replicas must be 1");
        assertRefused("""
                stages:
                  - backend: {name: external.llamacpp.text.v1, model_file: model.gguf, device: CUDA0}
                    resource_budget: {capacities: {gpu_ram: 8GiB}, demands: {gpu_ram: 1MiB}}
                """, "exceed reservation", "gpu_ram");
    }

    @Test
    void aVisionStageAndAThinkerMustBelongTogether() {
        String yaml = "stages: [{backend: {name: %s}}, {backend: {name: llamacpp.text.v1, model: %s}}]";

        assertThat(plan(yaml.formatted("onnx.idefics3.v1, model: ./vlm", "model.gguf"))
                        .plan()
                        .stages())
                .hasSize(2);
        assertRefused(
                yaml.formatted("onnx.idefics3.v1, model: ./vlm", "./text"), "do not belong together", "960", "576");
        assertRefused(
                yaml.formatted("onnx.idefics3.v1, model: a/one", "a/two"), "do not belong together", "a/one", "a/two");
        assertRefused(yaml.formatted("pixels.v1", "model.gguf"), "do not belong together");
    }

    @Test
    void aWrongModelIsNamed() throws IOException {
        assertRefused(
                "stages: [{backend: {name: onnx.whisper.v1, model: ./text}}]", "unsupported architecture 'llama'");
        String yaml = "stages: [{backend: {name: external.llamacpp.text.v1, model_file: other.gguf}}]";
        assertRefused(yaml, "other.gguf does not exist");

        Files.writeString(folder.resolve("other.gguf"), "<html>Not found</html>");
        assertRefused(yaml, "does not start with GGUF");
        Files.write(folder.resolve("other.gguf"), Arrays.copyOf(GgufHeaders.small(), 100));
        assertRefused(yaml, "ends within its header");
    }

    @Test
    void aTalkerLeavesASmallHostsCoresToItsThinker() {
        String yaml =
                "stages: [{backend: {name: onnx.piper.v1%s}}, {backend: {name: llamacpp.text.v1, model: model.gguf}%s}]";

        assertThat(plan(yaml.formatted("", ""), 2).plan().stages())
                .extracting(StagePlan::threads)
                .containsExactly(1, 2);
        assertThat(plan(yaml.formatted("", ""), 64).plan().stages())
                .extracting(StagePlan::threads)
                .containsExactly(4, 16);
        assertThat(plan(yaml.formatted("", ", endpoint: 'a:1'"), 2)
                        .plan()
                        .stages()
                        .getFirst()
                        .threads())
                .isEqualTo(2);
        assertThat(plan(yaml.formatted(", threads: 3", ""), 2)
                        .plan()
                        .stages()
                        .getFirst()
                        .threads())
                .isEqualTo(3);
    }

    @Test
    @Tag("models")
    void theDefaultThinkerIsSizedFromItsRealCheckpoint() {
        SizedPlan sized = Plans.explain(null);
        int thinker = sized.plan().stages().get(2).stageId();

        // Its prepared file is 417 MiB.
        assertThat(term(sized.footprints().get(thinker), "weights")).isBetween(405 * MIB, 430 * MIB);
        assertThat(sized.footprints()).hasSize(4);
    }

    private void assertRefused(String yaml, String... message) {
        assertThatThrownBy(() -> plan(yaml))
                .isInstanceOf(DeploymentException.class)
                .hasMessageContainingAll(message);
    }

    private SizedPlan plan(String yaml) {
        return plan(yaml, 2);
    }

    private SizedPlan plan(String yaml, int cpus) {
        ModelStore store = ModelStore.fromEnvironment(Map.of("HOME", folder.toString()));
        return new Planner(store, cpus, new Gpus(Map.of())::get).plan(DeployFile.parse(yaml, folder));
    }

    private static long kvBytes(SizedPlan sized) {
        return term(sized.footprints().get(0), "key-value cache");
    }

    private static long term(Footprint footprint, String name) {
        return footprint.terms().stream()
                .filter(term -> term.name().equals(name))
                .findFirst()
                .orElseThrow()
                .bytes();
    }

    private void checkpoint(String name, String config) throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve(name)).resolve("config.json"), config);
    }
}
