package dev.segue.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.cli.Terminal.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DryRunTest {
    @AutoClose
    private final Terminal terminal = new Terminal();

    @TempDir
    private Path folder;

    @Test
    void printsStagesDemandsAndPools() throws IOException {
        Result result = dryRun("1GiB");

        assertThat(result.out())
                .containsPattern("0 +thinker +llamacpp.text.v1 +dns:///thinker:9090")
                .containsPattern("1 +talker +onnx.piper.v1 +1 ")
                .containsPattern("weights +\\d+ MiB")
                .containsPattern("host_ram demand +1.00 GiB")
                .containsPattern("host_ram +1.00 GiB +1.00 GiB +0 B");
        assertThat(result.status()).isZero();
    }

    @Test
    void failsIfTheHostHasNoRoom() throws IOException {
        Result result = dryRun("500TiB");

        assertThat(result.err()).contains("host_ram capacity of 549755813888000 bytes", "available");
        assertThat(result.status()).isEqualTo(1);
    }

    @Test
    @Tag("models")
    void failsForAVoiceThatCannotBeHad() throws IOException {
        Path config = Files.writeString(
                folder.resolve("deploy.yaml"),
                "stages: [{backend: {name: onnx.piper.v1, voices: [en_US-nobody-medium]}}]");
        Result result = terminal.run("up", "--dry-run", "--config", config);

        assertThat(result.err()).contains("en_US-nobody-medium");
        assertThat(result.status()).isNotZero();
    }

    private Result dryRun(String capacity) throws IOException {
        Path config = Files.writeString(folder.resolve("deploy.yaml"), """
                stages:
                  - backend: {name: llamacpp.text.v1, model: ./elsewhere}
                    endpoint: dns:///thinker:9090
                  - backend: {name: onnx.piper.v1}
                    resource_budget: {capacities: {host_ram: %s}, demands: {host_ram: 1GiB}}
                """.formatted(capacity));
        return terminal.run("up", "--dry-run", "--config", config);
    }
}
