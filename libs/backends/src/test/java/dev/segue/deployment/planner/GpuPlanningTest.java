package dev.segue.deployment.planner;

import static dev.segue.deployment.ByteSizes.GIB;
import static dev.segue.deployment.ByteSizes.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.host.Gpus;
import dev.segue.deployment.model.GgufHeaders;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.models.ModelStore;
import dev.segue.text.backend.current.LibllamaBackend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A token of this model takes 40 KiB of cache. */
class GpuPlanningTest {
    @TempDir
    private Path folder;

    @BeforeEach
    void writeModel() throws IOException {
        Files.write(folder.resolve("model.gguf"), GgufHeaders.small());
    }

    @Test
    void aLargeCardGetsEverySlotAndNoMoreContextThanTheyCanUse() {
        StagePlan stage = plan(80 * GIB, "device: cuda}");

        assertThat(stage.limits().slots()).isEqualTo(128);
        assertThat(context(stage)).isEqualTo(128 * 2048);
        assertThat(stage.demands().get("gpu_ram")).isBetween(11 * GIB, 13 * GIB);
    }

    /** A Gemma 3 of 384 MiB of cache, and next to no weights, held 2,620 MiB of an H200 at this context. */
    @Test
    void aSlidingWindowLeasesItsSecondMask() throws IOException {
        Files.write(folder.resolve("model.gguf"), GgufHeaders.small(32));

        long besideTheCache = plan(80 * GIB, "device: cuda}").demands().get("gpu_ram") - 10 * GIB;

        assertThat(besideTheCache).isGreaterThan((2620 - 384) * MIB);
    }

    @Test
    void anEncoderWithoutFlashAttentionLeasesEveryScore() throws IOException {
        assertThat(encoderLease(8) - encoderLease(4)).isEqualTo(8L * 4096 * 4096 * Float.BYTES);
    }

    @Test
    void whateverIsFreeThePlanFitsItAndEachSlotHasRoom() {
        for (long freeBytes = 2 * GIB; freeBytes < 14 * GIB; freeBytes += 700 * MIB) {
            for (int replicas = 1; replicas <= 2; replicas++) {
                StagePlan stage = plan(freeBytes, "device: cuda}, replicas: " + replicas);

                assertThat(replicas * stage.demands().get("gpu_ram")).isLessThanOrEqualTo(freeBytes);
                assertThat(context(stage))
                        .isGreaterThanOrEqualTo(1024 * stage.limits().slots());
            }
        }
    }

    @Test
    void eachDeviceHasItsOwnPool() {
        assertThat(plan(8 * GIB, "device: 'cuda:1'}").demands()).containsOnlyKeys("host_ram", "gpu_ram:1");
        assertThat(plan(0, "device: cpu}").demands()).containsOnlyKeys("host_ram");
    }

    @Test
    void aStatedDemandSizesTheContext() {
        StagePlan stage = plan(80 * GIB, "device: cuda}, resource_budget: {demands: {gpu_ram: 3GiB}}");

        assertThat(context(stage) * 40L * 1024).isBetween(GIB, 3 * GIB);
    }

    @Test
    void whatCannotFitIsRefusedWithBothNumbers() {
        String large = "device: cuda, context_tokens: 262144, max_num_seqs: 8}";
        long needed = plan(80 * GIB, large).demands().get("gpu_ram");

        assertThatThrownBy(() -> plan(4 * GIB, large))
                .hasMessageContainingAll("cuda:0", ByteSizes.exact(needed), ByteSizes.exact(4 * GIB));
        assertThatThrownBy(() -> plan(80 * GIB, large + ", resource_budget: {demands: {gpu_ram: 4GiB}}"))
                .hasMessageContainingAll("exceed reservation", "key-value cache", ByteSizes.exact(4 * GIB));
    }

    private long encoderLease(int heads) throws IOException {
        Files.write(folder.resolve("mmproj.gguf"), GgufHeaders.projector(heads));
        String yaml = """
                stages:
                  - backend: {name: llamacpp.mtmd.v1, model: model.gguf, mmproj: mmproj.gguf, device: cuda}
                  - backend: {name: llamacpp.text.v2, model: model.gguf, device: cuda}
                """;
        return firstStage(80 * GIB, yaml).demands().get("gpu_ram");
    }

    private StagePlan plan(long freeBytes, String rest) {
        return firstStage(freeBytes, "stages: [{backend: {name: llamacpp.text.v2, model: model.gguf, " + rest + "}]");
    }

    private StagePlan firstStage(long freeBytes, String yaml) {
        ModelStore store = ModelStore.fromEnvironment(Map.of("HOME", folder.toString()));
        Planner planner = new Planner(store, 8, _ -> new Gpus.Gpu("A card", "9.0", 80 * GIB, freeBytes));
        return planner.plan(DeployFile.parse(yaml, folder)).plan().stages().getFirst();
    }

    private static int context(StagePlan stage) {
        return ((LibllamaBackend) stage.backend()).contextTokens();
    }
}
