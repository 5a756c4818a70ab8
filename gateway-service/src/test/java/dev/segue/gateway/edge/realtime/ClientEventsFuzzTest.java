package dev.segue.gateway.edge.realtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ClientEventsFuzzTest {
    private final ClientEvents events = new ClientEvents(1 << 16);

    static Stream<Arguments> seeds() {
        return Stream.of(
                        "{'type': 'session.update', 'session': {'tools': [{'name': 'f', 'parameters': {}}], 'temperature': 1e3, 'audio': {'input': {'format': {'rate': 24000}, 'turn_detection': {'threshold': 0.5}}}}}",
                        "{'type': 'conversation.item.create', 'item': {'role': 'user', 'content': [{'type': 'input_image', 'image_url': 'data:;base64,AAAA'}, {'type': 'input_audio', 'audio': 'AAA='}]}}",
                        "{'type': 'conversation.item.create', 'item': {'type': 'function_call_output', 'call_id': '1', 'output': 'a'}}",
                        "{'type': 'conversation.item.truncate', 'item_id': 'a', 'audio_end_ms': 1.5}",
                        "{'type': 'response.create', 'response': {'metadata': {'a': 1}, 'max_output_tokens': 'inf'}}")
                .map(json -> Arguments.of((Object) json.replace('\'', '"').getBytes(UTF_8)));
    }

    @MethodSource("seeds")
    @FuzzTest
    void anyEventIsACommandOrRefused(byte[] bytes) {
        try {
            assertThat(ClientEvents.command(events.parse(bytes))
                            .getCommandCase()
                            .getNumber())
                    .isPositive();
        } catch (SegueException refused) {
            assertThat(refused.code())
                    .isIn(FailureCode.FAILURE_CODE_INVALID_REQUEST, FailureCode.FAILURE_CODE_UNSUPPORTED);
        }
    }
}
