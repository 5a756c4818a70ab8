package dev.segue.text.backend.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.segue.text.format.CallStyle;
import dev.segue.text.format.ReplyParser;
import dev.segue.text.format.ReplyShape;
import dev.segue.text.reply.ReasoningFilter;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Tool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What reads a model's output: the reasoning filter, and then the parser of tool calls. */
class ReplyFuzzTest {
    private static final ReplyFormat FORMAT = ReplyFormat.newBuilder()
            .addTools(
                    Tool.newBuilder()
                            .setName("f")
                            .setParametersSchema(
                                    "{\"type\":\"object\",\"properties\":{\"a\":{\"type\":\"string\"},\"b\":{\"type\":\"integer\"}}}"))
            .build();

    static Stream<Arguments> seeds() {
        return Stream.of(
                        "<think>hm</think>\n\nWell. <tool_call>\n{\"name\": \"f\", \"arguments\": {\"a\": \"}\\\"\"}}\n</tool_call>",
                        "<tool_call>\n<function=f>\n<parameter=a>\nx\n</parameter>\n<parameter=b>\n2\n</parameter>\n</function>\n</tool_call>")
                .map(reply -> Arguments.of((Object) reply.getBytes(UTF_8)));
    }

    @MethodSource("seeds")
    @FuzzTest
    void aReplyReadsTheSameHoweverItIsCut(byte[] bytes) {
        String reply = new String(bytes, UTF_8);
        for (CallStyle style : CallStyle.values()) {
            assertThat(read(reply.codePoints().mapToObj(Character::toString).toList(), style))
                    .isEqualTo(read(List.of(reply), style));
        }
    }

    /** The text under -1, and each call under its index. */
    private static Map<Integer, String> read(List<String> outputs, CallStyle style) {
        ReasoningFilter reasoning = ReasoningFilter.forRelayedChat();
        ReplyParser parser = ReplyShape.of(FORMAT, style).newParser();
        List<ReplyParser.Piece> pieces = new ArrayList<>();
        outputs.forEach(output -> pieces.add(parser.accept(reasoning.accept(output))));
        pieces.add(parser.accept(reasoning.finish()));
        pieces.add(parser.finish());
        Map<Integer, String> read = new TreeMap<>();
        for (ReplyParser.Piece piece : pieces) {
            read.merge(-1, piece.text(), String::concat);
            piece.toolCalls()
                    .forEach(call -> read.merge(call.getIndex(), call.getName() + call.getArguments(), String::concat));
        }
        return read;
    }
}
