package dev.segue.gateway.edge.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.protobuf.ByteString;
import dev.segue.gateway.edge.http.Field;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import java.io.ByteArrayInputStream;
import java.time.InstantSource;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ChatBodyFuzzTest {
    static Stream<Arguments> seeds() {
        return Stream.of("""
                        {'temperature': 0.5, 'stop': ['a'], 'seed': 1, 'max_tokens': 9, 'audio': {'voice': 'ash', 'speed': 1},
                         'response_format': {'type': 'json_schema', 'json_schema': {'schema': {}}}, 'tool_choice': 'auto',
                         'tools': [{'type': 'function', 'function': {'name': 'f', 'parameters': {}}}]}""", """
                        {'messages': [{'role': 'user', 'content': [{'type': 'text', 'text': 'a'},
                           {'type': 'image_url', 'image_url': {'url': 'data:image/png;base64,AAAA', 'detail': 'low'}},
                           {'type': 'input_audio', 'input_audio': {'data': 'AA==', 'format': 'wav'}}]},
                         {'role': 'assistant', 'tool_calls': [{'id': '1', 'function': {'name': 'f', 'arguments': '{}'}}]},
                         {'role': 'tool', 'tool_call_id': '1', 'content': 'b'}]}""")
                .map(json -> Arguments.of((Object) json.replace('\'', '"').getBytes(UTF_8)));
    }

    @MethodSource("seeds")
    @FuzzTest
    void anyBodyIsReadOrRefused(byte[] bytes) {
        try {
            Field body = new JsonBody(1 << 10, 1 << 10, _ -> {}).parse(new ByteArrayInputStream(bytes));
            SharedOptions.refuseWhatCannotBeGiven(body);
            SharedOptions.sampling(body);
            SharedOptions.voice(body.get("audio"));
            Formats.reply(body);
            new Messages(new SpokenReplies(InstantSource.system()).of(""), (_, _) -> ByteString.EMPTY)
                    .read(body.get("messages"));
        } catch (SegueException refused) {
            assertThat(refused.code())
                    .isIn(FailureCode.FAILURE_CODE_INVALID_REQUEST, FailureCode.FAILURE_CODE_UNSUPPORTED);
        }
    }
}
