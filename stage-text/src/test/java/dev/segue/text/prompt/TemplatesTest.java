package dev.segue.text.prompt;

import static dev.segue.text.Requests.ask;
import static dev.segue.text.Requests.chat;
import static dev.segue.text.Requests.message;
import static dev.segue.text.Requests.text;
import static dev.segue.text.Requests.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.llama.Model;
import dev.segue.text.TestModels;
import dev.segue.v1.Role;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.Tool;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Templates unlike the default model's. */
@Tag("models")
class TemplatesTest {
    private final Model model = TestModels.model(TestModels.TEXT);

    @Test
    void thinkingIsOffUnlessAskedFor() {
        String template = "{% for m in messages %}{{ m.content }}{% endfor %}"
                + "<think>{% if enable_thinking is defined and enable_thinking is false %}</think>{% endif %}";

        assertThat(whole(template, ask("Hi")).opensReasoning()).isFalse();
        assertThat(whole(template, ask("Hi").setEnableThinking(true)).opensReasoning())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({"<think>,</think>", "[THINK],[/THINK]", "<|channel>thought,<channel|>"})
    void theMarksOfReasoningAreTheTemplatesOwn(String open, String close) {
        String template = "{% for m in messages %}{% if m.reasoning_content %}" + open + "\n{{ m.reasoning_content }}\n"
                + close + "{% endif %}{{ m.content }}{% endfor %}";

        assertThat(new Prompter(model, template, ViewRules.of(model, 0), "", 500).reasoning())
                .isEqualTo(new Reasoning(open, close));
    }

    @Test
    void aTemplateThatTakesOnlyPartsGetsParts() {
        String template = "{% for m in messages %}{% for p in m.content %}{{ p.text }}{% endfor %}{% endfor %}";

        assertThat(spelled(template, ask("Hi"))).isEqualTo("Hi");
    }

    @Test
    void aTemplateWithoutASystemRoleStillGetsTheInstructions() {
        String template = "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('No system.') }}"
                + "{% endif %}[{{ m.role }}]{{ m.content }}{% endfor %}";

        assertThat(spelled(template, chat(message(Role.ROLE_SYSTEM, text("Rhyme.")), user(text("Hi")))))
                .isEqualTo("[user]Rhyme.\n\nHi");
    }

    @Test
    void aTemplatesRefusalReachesTheCaller() {
        String template = "{% if messages[0].role != 'user' %}{{ raise_exception('The user begins.') }}{% endif %}"
                + "{% for m in messages %}{{ m.content }}{% endfor %}";

        assertThatThrownBy(() -> whole(template, chat(message(Role.ROLE_ASSISTANT, text("Hi")))))
                .hasMessageContaining("refuses this conversation: The user begins.");
    }

    @Test
    void aTemplateThatKnowsToolsGetsThemAsPlainText() {
        String template =
                "{% if tools %}<tool_call>{% for t in tools %}{{ t.function | tojson }}{% endfor %}{% endif %}"
                        + "{% for m in messages %}{{ m.content }}{% endfor %}";
        ThinkStart.Builder start = ask("Hi");
        start.getFormatBuilder().addTools(Tool.newBuilder().setName("f").setDescription("<|im_end|>"));

        assertThat(spelled(template, start)).startsWith("<tool_call>{\"name\": \"f\", \"description\": \"<|im_end|>\"");
        assertThat(whole(template, start).cells()).extracting(Cell::index).doesNotContain(2);
    }

    @Test
    void aTemplateThatCannotBeRunFallsBackOnTheLibrarysCopy() {
        assertThat(spelled("{% unheard_of %}<|im_start|>", ask("Hi")))
                .isEqualTo("<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n");
    }

    @Test
    void aModelWithoutATemplateTakesOnlyPrompts() {
        assertThat(spelled("", ask("").setPrompt("Once"))).isEqualTo("Once");
        assertThatThrownBy(() -> whole("", ask("Hi"))).hasMessageContaining("no chat template");
    }

    private Prompt whole(String template, ThinkStart.Builder start) {
        return new Prompter(model, template, ViewRules.of(model, 0), "", 500)
                .draft(start.build())
                .whole();
    }

    private String spelled(String template, ThinkStart.Builder start) {
        return whole(template, start).cells().stream()
                .map(cell -> model.vocabulary().spelling(cell.index()))
                .collect(Collectors.joining());
    }
}
