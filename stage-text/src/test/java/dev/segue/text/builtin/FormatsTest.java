package dev.segue.text.builtin;

import static dev.segue.text.Requests.ask;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.text.TestEngine;
import dev.segue.text.builtin.ServedThinker.Answer;
import dev.segue.v1.FinishReason;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.Tool;
import dev.segue.v1.ToolCallDelta;
import dev.segue.v1.ToolChoice;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@Tag("models")
@ParameterizedClass
@EnumSource
class FormatsTest {
    private static final String CITY = """
            {"type": "object", "properties": {"city": {"type": "string", "maxLength": 12}},
             "required": ["city"], "additionalProperties": false}""";

    private final ServedThinker thinker;

    FormatsTest(TestEngine engine) {
        thinker = ServedThinker.standard(engine);
    }

    private static ThinkStart.Builder cityAsJson() {
        ThinkStart.Builder start = ask("What is the capital of France?", 60);
        start.getFormatBuilder().setJsonSchema(CITY);
        return start;
    }

    private static ThinkStart.Builder withWeatherTool(String question) {
        ThinkStart.Builder start = ask(question, 60);
        start.getFormatBuilder()
                .addTools(Tool.newBuilder().setName("get_weather").setParametersSchema(CITY));
        return start;
    }

    @Test
    void aReplyMatchesItsSchemaEvenWhenResumed() {
        Answer whole = thinker.answer(cityAsJson());
        Answer before = thinker.cutShort(cityAsJson(), 3);
        Answer after = thinker.answer(cityAsJson().addAllResumeTokenIds(before.tokens()));

        assertThat(json(whole.text()).get("city").asString()).isEqualTo("Paris");
        assertThat(whole.reason()).isEqualTo(FinishReason.FINISH_REASON_STOP);
        assertThat(json(before.text() + after.text())).isEqualTo(json(whole.text()));
    }

    @Test
    void theWildestSamplingStillGivesValidJson() {
        ThinkStart.Builder start = cityAsJson();
        start.getSamplingBuilder()
                .setTemperature(2)
                .setMinP(0)
                .setIgnoreEos(true)
                .setMaxNewTokens(200);
        Answer answer = thinker.answer(start);

        assertThat(answer.reason()).isEqualTo(FinishReason.FINISH_REASON_STOP);
        assertThat(json(answer.text()).propertyNames()).containsExactly("city");
    }

    @Test
    void resumedTokensThatCannotBeAreRefused() {
        for (int token : List.of(-1, 49_280, 49_279, 1000)) {
            assertThatThrownBy(() -> thinker.answer(cityAsJson().addResumeTokenIds(token)))
                    .hasMessageContaining("Token " + token + " cannot be");
        }
        assertThat(thinker.leasedTokens()).isZero();
    }

    @Test
    void aRequiredCallStreamsAsDeltasAndNotAsText() {
        ThinkStart.Builder start = withWeatherTool("What is the weather in Paris?");
        start.getFormatBuilder().setToolChoice(ToolChoice.TOOL_CHOICE_REQUIRED).setSingleToolCall(true);
        start.getSamplingBuilder().addStop("city");
        Answer answer = thinker.answer(start);
        String arguments =
                answer.calls().stream().map(ToolCallDelta::getArguments).collect(Collectors.joining());

        assertThat(answer.text()).isEmpty();
        assertThat(answer.calls().getFirst().getName()).isEqualTo("get_weather");
        assertThat(json(arguments).get("city").asString()).isEqualTo("Paris");
        assertThat(answer.reason()).isEqualTo(FinishReason.FINISH_REASON_TOOL_CALLS);
    }

    @Test
    void autoLeavesRoomForPlainText() {
        Answer answer = thinker.answer(withWeatherTool("Reply with the single word ready."));

        assertThat(answer.calls()).isEmpty();
        assertThat(answer.text()).containsIgnoringCase("ready");
    }

    private static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }
}
