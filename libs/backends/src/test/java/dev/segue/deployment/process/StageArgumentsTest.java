package dev.segue.deployment.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.config.DeployFile;
import dev.segue.deployment.config.StageEntry;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.ModelPair;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.deployment.planner.Planner;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StageArgumentsTest {
    @Test
    void oneStageIsSizedAloneEvenBehindAnEndpoint() {
        DeployFile file = DeployFile.parse("""
                stages:
                  - backend: {name: llamacpp.text.v1, model: ./absent}
                  - backend: {name: onnx.piper.v1}
                    endpoint: dns:///talker:9090
                """, Path.of("/models"));
        StagePlan plan = Planner.forThisHost().planOne(file, 1);

        assertThat(plan.role()).isEqualTo(StageRole.TALKER);
        assertThat(plan.heapBytes()).isPositive().isLessThan(plan.demands().get("host_ram"));
        assertThat(file.pairOf(1)).isEqualTo(new ModelPair("", "absent"));
        assertThatThrownBy(() -> Planner.forThisHost().planOne(file, 9))
                .hasMessageContaining("no stage 9. It has stage 0 (thinker)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name: onnx.whisper.v1",
                "name: onnx.idefics3.v1",
                "name: pixels.v1",
                "name: llamacpp.mtmd.v1, model: a/b",
                "name: llamacpp.text.v2, model: a/b, device: cuda",
                "name: llamacpp.text.v1, system_prompt: \"Sé breve.\\nGracias 🙂\"",
                "name: onnx.piper.v1, voices: [a-b-low, ./my voice.onnx]",
                "name: external.llamacpp.text.v1, model_file: a b%20.gguf, mmproj_file: p.gguf, log_file: x.log",
                "name: external.openai.v1, base_url: 'http://127.0.0.1:1', model: m, command: [a, b]"
            })
    void takesItsPlanFromTheParentAndLeavesTheRestOfStandardInput(String backend) throws IOException {
        StageEntry entry = DeployFile.parse("stages: [{backend: {" + backend + "}}]", Path.of("/models"))
                .stages()
                .getFirst();
        StagePlan plan = new StagePlan(
                7, entry.backend(), entry.limits(), 3, 2, List.of(), Map.of("host_ram", 5L), 4, List.of("Be brief."));
        InputStream stdin = new ByteArrayInputStream(
                (new Handover(plan, GatewaySettings.DEFAULTS, ModelPair.NONE).toLine() + "\nrest").getBytes(UTF_8));

        StageArguments parsed =
                StageArguments.parse("--stage-id 7 --port 0 --generation 4 --supervised".split(" ", -1), stdin);

        assertThat(parsed)
                .isEqualTo(new StageArguments(
                        plan, GatewaySettings.DEFAULTS, ModelPair.NONE, "127.0.0.1", 0, 0, true, 4, false));
        assertThat(stdin.readAllBytes()).asString(UTF_8).isEqualTo("rest");
    }

    @ParameterizedTest
    @CsvSource({
        "--stage-id, needs a value",
        "--stage-id 3 --port 70000, --port must be a number",
        "--stage-id 3 --prot 1, Unknown option --prot"
    })
    void refusesBadArguments(String arguments, String message) {
        assertThatThrownBy(() -> StageArguments.parse(arguments.split(" ", -1)))
                .isInstanceOf(DeploymentException.class)
                .hasMessageContaining(message);
    }
}
