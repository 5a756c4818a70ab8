package dev.segue.text.format;

import static dev.segue.text.format.ToolCallsTest.AUTO;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.v1.Conversation;
import dev.segue.v1.Image;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Role;
import dev.segue.v1.ToolCall;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ToolPromptTest {
    private static final Conversation TURNS = Conversation.newBuilder()
            .addMessages(message(Role.ROLE_SYSTEM, "Be brief."))
            .addMessages(message(Role.ROLE_USER, "Here?")
                    .addParts(0, Part.newBuilder().setImage(Image.getDefaultInstance())))
            .addMessages(message(Role.ROLE_ASSISTANT, "")
                    .addToolCalls(
                            ToolCall.newBuilder().setId("1").setName("weather").setArguments("{\"city\":\"Oslo\"}"))
                    .addToolCalls(ToolCall.newBuilder().setId("2").setName("time.now")))
            .addMessages(message(Role.ROLE_TOOL, "noon").setToolCallId("2"))
            .addMessages(message(Role.ROLE_TOOL, "rain").setToolCallId("1"))
            .build();

    @Test
    void writesToolsCallsAndResultsIntoPlainMessages() {
        assertThat(show(ToolPrompt.inline(TURNS, AUTO))).isEqualTo("""
                ROLE_SYSTEM Be brief.
                ROLE_USER Tools:
                Get the weather: {"name": "weather", "arguments": {"city": string}}
                time.now: {"name": "time.now", "arguments": {}}
                Never guess what a tool can tell you: reply with the tool's JSON. Answer other requests in words.

                Request: [image]Here?
                ROLE_ASSISTANT {"name": "weather", "arguments": {"city":"Oslo"}}
                {"name": "time.now", "arguments": {}}
                ROLE_USER time.now returned noon
                weather returned rain
                Use this to answer in words.""");
    }

    @Test
    void aLaterTurnBeginsWithTheEarlierOne() {
        Conversation later = TURNS.toBuilder()
                .addMessages(message(Role.ROLE_ASSISTANT, "Rain."))
                .addMessages(message(Role.ROLE_USER, "Thanks."))
                .build();
        assertThat(show(ToolPrompt.inline(later, AUTO))).startsWith(show(ToolPrompt.inline(TURNS, AUTO)));
    }

    @Test
    void aPlainConversationIsUntouched() {
        Conversation plain = TURNS.toBuilder()
                .removeMessages(4)
                .removeMessages(3)
                .removeMessages(2)
                .build();
        assertThat(ToolPrompt.inline(plain, ReplyFormat.getDefaultInstance())).isEqualTo(plain);
    }

    @Test
    void choicesThatAreNotPlainWordsKeepTheirJson() {
        assertThat(SchemaSketch.of("{\"enum\": [\"a, b\", \"c\"]}")).isEqualTo("\"a, b\" or \"c\"");
        assertThat(SchemaSketch.of("{\"enum\": [\"a\", 1, null]}")).isEqualTo("\"a\" or 1 or null");
    }

    @Test
    void aSchemaIsShownAsAnOutline() {
        assertThat(SchemaSketch.of("""
                {"$ref": "#/$defs/Node", "$defs": {"Node": {"required": ["kind"], "properties": {
                  "kind": {"enum": ["a", "b"], "description": "Which one"},
                  "size": {"type": ["integer", "null"]},
                  "children": {"type": "array", "items": {"$ref": "#/$defs/Node"}}}}}}""")).isEqualTo("""
                {"kind": string (one of a, b) (Which one), "size": optional integer or null, "children": optional [Node, ...]}""");
    }

    @Test
    void aTemplateThatKnowsToolsGetsThemAsData() {
        assertThat(NativeTools.styleOf("{%- if tools %}<tool_call>{\"name\": ...}</tool_call>{% endif %}"))
                .contains(CallStyle.JSON);
        assertThat(NativeTools.styleOf("{% if tools %}<tool_call><function=f><parameter=p>{% endif %}"))
                .contains(CallStyle.TAGS);
        assertThat(NativeTools.styleOf("{% if tools %}[TOOL_CALLS]{% endif %}")).isEmpty();
        assertThat(SchemaJson.write(NativeTools.tools(AUTO).getLast())).isEqualTo("""
                {"type":"function","function":{"name":"time.now","description":"",\
                "parameters":{"type":"object","properties":{}}}}""");
        assertThat(SchemaJson.write(NativeTools.calls(TURNS.getMessages(2)).getFirst()))
                .isEqualTo("""
                {"type":"function","function":{"name":"weather","arguments":{"city":"Oslo"}},"id":"1"}""");
    }

    private static Message.Builder message(Role role, String text) {
        return Message.newBuilder().setRole(role).addParts(Part.newBuilder().setText(text));
    }

    private static String show(Conversation conversation) {
        return conversation.getMessagesList().stream()
                .map(message -> message.getRole() + " "
                        + message.getPartsList().stream()
                                .map(part -> part.hasImage() ? "[image]" : part.getText())
                                .collect(Collectors.joining()))
                .collect(Collectors.joining("\n"));
    }
}
