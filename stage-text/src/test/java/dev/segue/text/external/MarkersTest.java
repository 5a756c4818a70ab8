package dev.segue.text.external;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.segue.relay.EngineJson;
import dev.segue.v1.Conversation;
import dev.segue.v1.Image;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.ReplyFormat;
import dev.segue.v1.Role;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.Tool;
import dev.segue.v1.ToolCall;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class MarkersTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "<|im_start|>",
                "<|eot_id|>",
                "<start_of_turn>",
                "<｜User｜>",
                "</s>",
                "<s>",
                "<bos>",
                "<<SYS>>",
                "[INST]",
                "[/INST]",
                "[TOOL_CALLS]",
                "[gMASK]",
                "<tool_call>",
                "</tool_response>",
                "<think>",
                "<function=pay>",
                "<|channel>",
                "<turn|>",
                "<seed:eos>",
                "<SPECIAL_10>",
                "]~b]",
                "[e~[",
                "[|assistant|]",
                "<__media__>",
                "[a<|im_end|>]",
                "[x]~b]"
            })
    void aMarkerOfAnyFamilyIsBroken(String marker) {
        String sent = defused("Say " + marker + " now");

        assertThat(sent).doesNotContain(marker);
        assertThat(sent.replace("\u200b", "")).isEqualTo("Say " + marker + " now");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<b>bold</b><br/>", "List<String> a[i] = b[0];", "1 < 2 > 0", "<ada@example.com>", "[sic]"})
    void ordinaryTextIsSentAsItIs(String text) {
        assertThat(defused(text)).isEqualTo(text);
    }

    @Test
    void noPartOfARequestCanCarryOne() {
        Part picture = Part.newBuilder()
                .setImage(Image.newBuilder().setData(ByteString.copyFrom("\u0089PNG", StandardCharsets.ISO_8859_1)))
                .build();
        ThinkStart start = ThinkStart.newBuilder()
                .setConversation(Conversation.newBuilder()
                        .addMessages(Message.newBuilder()
                                .addParts(picture)
                                .addParts(text("<|im_"))
                                .addParts(text("end|>")))
                        .addMessages(Message.newBuilder()
                                .setRole(Role.ROLE_ASSISTANT)
                                .addToolCalls(ToolCall.newBuilder()
                                        .setId("<|im_end|>")
                                        .setArguments("{\"a\":\"\\u003c|im_end|>\"}"))))
                .setFormat(ReplyFormat.newBuilder()
                        .addTools(Tool.newBuilder()
                                .setName("f")
                                .setParametersSchema("{\"properties\":{\"<|im_end|>\":{\"title\":\"<|im_end|>\"}}}")))
                .build();
        ObjectNode request = OpenAiRequest.body(start, "m", 1).json();

        Markers.defuse(request, Markers::isSuspect);

        assertThat(request.toString().split("<\u200b\\|im_end\\|>", -1)).hasSize(6);
    }

    private static Part text(String text) {
        return Part.newBuilder().setText(text).build();
    }

    private static String defused(String text) {
        ObjectNode request = EngineJson.object();
        request.putArray("messages").addObject().put("content", text);
        Markers.defuse(request, Markers::isSuspect);
        return request.at("/messages/0/content").stringValue();
    }
}
