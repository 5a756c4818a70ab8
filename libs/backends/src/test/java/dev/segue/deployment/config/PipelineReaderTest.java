package dev.segue.deployment.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.FilterPlan;
import dev.segue.deployment.plan.PipelinePlan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineReaderTest {
    private static final String STAGES = """
            stages:
              - {stage_id: 1, backend: {name: onnx.idefics3.v1}}
              - {stage_id: 2, backend: {name: llamacpp.text.v1}}
              - {stage_id: 3, backend: {name: onnx.piper.v1}}
              - {stage_id: 4, backend: {name: external.openai.v1, model: m, base_url: 'http://127.0.0.1:8000/v1'}}
              - {stage_id: 5, backend: {name: external.filter.v1, at: before_thinker}, endpoint: 'redactor:9090'}
              - {stage_id: 6, backend: {name: external.filter.v1, at: after_thinker, timeout: 2s}, endpoint: 'guard:9090'}
            """;
    private static final String PIPELINES = """
            pipelines:
              - name: support
                stages: [6, 5, 4, 3]
                system_prompt: You answer for the shop.
                voice: ada
                lexicon: {Nguyen: win}
                sampling: {temperature: .2, top_k: 40}
              - {name: guide, stages: [1, 2, 3]}
            """;

    @Test
    void pipelinesShareStagesAndKeepTheirOwnOrderAndDefaults() {
        DeployFile file = parse(STAGES + PIPELINES);

        assertThat(file.pipelines())
                .containsExactly(
                        new PipelinePlan(
                                "support",
                                List.of(6, 5, 4, 3),
                                "You answer for the shop.",
                                "",
                                "ada",
                                Map.of("Nguyen", "win"),
                                Map.of("temperature", 0.2, "top_k", 40.0)),
                        PipelinePlan.of("guide", List.of(1, 2, 3)));
        assertThat(file.stages().getLast().backend().filter())
                .contains(new FilterPlan(FilterPlan.Point.AFTER_THINKER, Duration.ofSeconds(2)));
    }

    @Test
    void anExternalThinkerInAnotherPipelineLeavesAnEncoderAsItIs() {
        assertThat(parse(STAGES + PIPELINES).stages().getFirst().backend().name())
                .isEqualTo("onnx.idefics3.v1");
    }

    @Test
    void aMeshForOneQuestionKeepsItsThinkersFilters() {
        DeployFile file = parse(STAGES + PIPELINES);

        assertThat(file.keeping("", Set.of(StageRole.THINKER)).pipelines())
                .extracting(PipelinePlan::stageIds)
                .containsExactly(List.of(6, 5, 4));
        assertThat(file.keeping("guide", Set.of(StageRole.THINKER)).stages())
                .extracting(StageEntry::stageId)
                .containsExactly(2);
        assertThatThrownBy(() -> file.keeping("gide", Set.of(StageRole.THINKER)))
                .hasMessageContaining("[support, guide]");
        assertThat(file.keeping("", Set.of(StageRole.TALKER)).stages())
                .extracting(StageEntry::stageId)
                .containsExactly(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            name: guide         | name: support          | two pipelines are named 'support'
            [1, 2, 3]           | [1, 2, 3, 4]           | stages 2 and 4 are both a thinker in the pipeline 'guide'
            [1, 2, 3]           | [1, 2, 9]              | no stage has the stage_id 9
            [1, 2, 3]           | [1, 2, 2]              | stage 2 is listed twice
            [1, 2, 3]           | []                     | at least one stage_id
            [6, 5, 4, 3]        | [6, 4, 3]              | stage 5 is in no pipeline
            [1, 2, 3]}          | [1, 2]}\\n  - {name: c, stages: [3, 5]} | a filter stands before or after a thinker
            temperature: .2     | temperature: 3         | temperature must be a number from 0.0 to 2.0
            temperature: .2     | temprature: 1          | Did you mean 'temperature'?
            voice: ada          | top_p: 1               | It belongs under a pipeline's sampling
            {Nguyen: win}       | {Le Roy: x}            | one word
            pipelines:          | pipeline: a\\npipelines: | not both
            at: after_thinker   | at: after              | before_thinker or after_thinker
            endpoint: 'guard:9090' | replicas: 1         | needs an endpoint
            """)
    void aMistakeIsNamed(String right, String wrong, String message) {
        assertThatThrownBy(() -> parse((STAGES + PIPELINES).replace(right, wrong.translateEscapes())))
                .isInstanceOf(DeploymentException.class)
                .hasMessageContaining(message)
                .hasMessageContaining("line");
    }

    private static DeployFile parse(String yaml) {
        return DeployFile.parse(yaml, Path.of("/"));
    }
}
