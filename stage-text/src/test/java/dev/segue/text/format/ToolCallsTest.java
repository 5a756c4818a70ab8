package dev.segue.text.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Tool;
import dev.segue.v1.ToolCallDelta;
import dev.segue.v1.ToolChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ToolCallsTest {
    static final ReplyFormat AUTO = ReplyFormat.newBuilder()
            .addTools(Tool.newBuilder()
                    .setName("weather")
                    .setDescription("Get the weather.")
                    .setParametersSchema("""
                            {"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}"""))
            .addTools(Tool.newBuilder().setName("time.now"))
            .build();
    private static final ReplyFormat REQUIRED =
            AUTO.toBuilder().setToolChoice(ToolChoice.TOOL_CHOICE_REQUIRED).build();
    private static final ReplyFormat OR_JSON =
            AUTO.toBuilder().setJsonSchema("{\"type\":\"object\"}").build();
    private static final String WEATHER = "{\"name\": \"weather\", \"arguments\": {\"city\": \"}\\\"\\\\\"}}";
    private static final String WEATHER_CALL = "weather{\"city\": \"}\\\"\\\\\"}";
    private static final String TIME = "<tool_call>\n{\"name\": \"time.now\", \"arguments\": {}}\n</tool_call>";

    /** Each call is its name joined to its arguments. */
    private record Reply(String text, List<String> calls) {}

    @Test
    void eachChoiceAllowsWhatItSays() {
        List<String> outputs = List.of(" Hello <b>", " " + WEATHER, TIME, WEATHER + "\n" + TIME, "So: " + TIME, "{}");
        assertThat(outputs).allMatch(grammar(AUTO)::matches);
        assertThat(outputs.stream().map(grammar(REQUIRED)::matches))
                .containsExactly(false, true, true, true, false, false);
        assertThat(outputs.stream().map(grammar(OR_JSON)::matches))
                .containsExactly(false, true, true, true, false, true);
        assertThat(outputs.stream()
                        .map(grammar(AUTO.toBuilder().setSingleToolCall(true).build())::matches))
                .containsExactly(true, true, true, false, true, true);
        assertThat(outputs.stream()
                        .map(grammar(
                                REQUIRED.toBuilder().setRequiredTool("weather").build())::matches))
                .containsExactly(false, true, false, false, false, false);
        assertThat(ReplyShape.of(AUTO.toBuilder()
                                .setToolChoice(ToolChoice.TOOL_CHOICE_NONE)
                                .build())
                        .grammar())
                .isEmpty();
    }

    @Test
    void aBadCallCannotPassAsText() {
        assertThat(Stream.of(
                        "{\"name\": \"weather\", \"arguments\": {}}",
                        "Well <<tool_call>oops",
                        " {'name': 'weather'}",
                        WEATHER + " and more"))
                .noneMatch(grammar(AUTO)::matches);
    }

    @Test
    void callsAreSplitFromText() {
        assertThat(parse(AUTO, " " + WEATHER)).isEqualTo(new Reply("", List.of(WEATHER_CALL)));
        assertThat(parse(AUTO, "One moment.\n" + TIME + "\n```json\n" + WEATHER + "\n```"))
                .isEqualTo(new Reply("One moment.", List.of("time.now{}", WEATHER_CALL)));
        assertThat(parse(AUTO, "a < b {\"name\": \"Bo\"} <tool"))
                .isEqualTo(new Reply("a < b {\"name\": \"Bo\"} <tool", List.of()));
        assertThat(parse(OR_JSON, "{\"a\": " + WEATHER + "}"))
                .isEqualTo(new Reply("{\"a\": " + WEATHER + "}", List.of()));
        assertThat(parse(ReplyFormat.getDefaultInstance(), TIME)).isEqualTo(new Reply(TIME, List.of()));
    }

    @Test
    void aCallThatIsCutShortIsNotText() {
        assertThat(parse(AUTO, "Wait. <tool_call>\n{\"na")).isEqualTo(new Reply("Wait.", List.of()));
        assertThat(parse(AUTO, "{\"name\": \"weather\", \"arg")).isEqualTo(new Reply("", List.of()));
        assertThat(parse(REQUIRED, "{\"na")).isEqualTo(new Reply("", List.of()));
    }

    @Test
    void plainTextIsNotHeldBack() {
        assertThat(ReplyShape.of(AUTO).newParser().accept(" It is {sunny}.").text())
                .isEqualTo(" It is {sunny}.");
    }

    @Test
    void whateverTheGrammarWritesIsParsed() {
        Random random = new Random(3);
        Gbnf grammar = grammar(REQUIRED);
        for (int i = 0; i < 50; i++) {
            String output = grammar.sample(random);
            Reply reply = parse(REQUIRED, output);
            assertThat(parse(AUTO, output)).isEqualTo(reply);
            assertThat(reply.calls())
                    .hasSize(output.split("\"arguments\":", -1).length - 1)
                    .allMatch(call ->
                            SchemaJson.parse(call.substring(call.indexOf('{'))).isObject());
        }
    }

    @Test
    void badToolsAreRefusedByName() {
        assertThatThrownBy(() -> ReplyShape.of(
                        REQUIRED.toBuilder().setRequiredTool("moon").build()))
                .hasMessageContaining("moon");
        assertThatThrownBy(() -> ReplyShape.of(
                        AUTO.toBuilder().addTools(AUTO.getTools(0)).build()))
                .hasMessageContaining("Two tools are named weather");
        assertThatThrownBy(() -> ReplyShape.of(AUTO.toBuilder()
                        .addTools(Tool.newBuilder().setName("odd").setParametersSchema("{\"type\":\"string\"}"))
                        .build()))
                .hasMessageContainingAll("odd", "no object");
    }

    @Test
    void aModelThatWritesTagsHasThemTurnedIntoJson() {
        Tool book = Tool.newBuilder().setName("book").setParametersSchema("""
                {"type": "object", "required": ["who", "seats"], "properties": {"who": {"type": "string"},
                 "note": {"type": ["string", "null"]}, "seats": {"type": "integer", "maximum": 9}}}""").build();
        ReplyShape shape = ReplyShape.of(AUTO.toBuilder().addTools(book).build(), CallStyle.TAGS);
        Gbnf grammar = new Gbnf(shape.grammar().orElseThrow());
        String call = """
                <tool_call>
                <function=book>
                <parameter=who>
                12 "O'Neil" <b>
                null
                </parameter>
                <parameter=note>
                null
                </parameter>
                <parameter=seats>
                4
                </parameter>
                </function>
                </tool_call>""";
        String output = "Sure. " + call + "\n<tool_call>\n<function=time.now>\n</function>\n</tool_call>";

        assertThat(grammar.matches(output)).isTrue();
        assertThat(List.of(
                        call.replace("\n4\n", "\n40\n"), call.replace("=who", "=whom"), call.replace("=book", "=cook")))
                .noneMatch(grammar::matches);
        assertThat(parse(shape, output).calls())
                .containsExactly(
                        "book{\"who\": \"12 \\\"O'Neil\\\" <b>\\nnull\", \"note\": null, \"seats\": 4}", "time.now{}");
    }

    private static Gbnf grammar(ReplyFormat format) {
        return new Gbnf(ReplyShape.of(format).grammar().orElseThrow());
    }

    private static Reply parse(ReplyFormat format, String output) {
        return parse(ReplyShape.of(format), output);
    }

    /** Parses the output in chunks of several sizes, which must all agree. */
    private static Reply parse(ReplyShape shape, String output) {
        List<Reply> replies = Stream.of(1, 2, 3, 7, 40, 10_000)
                .map(size -> parse(shape.newParser(), output.codePoints().toArray(), size))
                .distinct()
                .toList();
        assertThat(replies).hasSize(1);
        return replies.getFirst();
    }

    private static Reply parse(ReplyParser parser, int[] points, int size) {
        List<ReplyParser.Piece> pieces = new ArrayList<>();
        for (int at = 0; at < points.length; at += size) {
            pieces.add(parser.accept(new String(points, at, Math.min(size, points.length - at))));
        }
        pieces.add(parser.finish());
        StringBuilder text = new StringBuilder();
        List<String> calls = new ArrayList<>();
        for (ReplyParser.Piece piece : pieces) {
            text.append(piece.text());
            for (ToolCallDelta delta : piece.toolCalls()) {
                if (!delta.getName().isEmpty()) {
                    calls.add(delta.getName());
                }
                assertThat(delta.getIndex()).isEqualTo(calls.size() - 1);
                calls.add(calls.removeLast() + delta.getArguments());
            }
        }
        assertThat(parser.calledTool()).isEqualTo(!calls.isEmpty());
        return new Reply(text.toString(), calls);
    }
}
