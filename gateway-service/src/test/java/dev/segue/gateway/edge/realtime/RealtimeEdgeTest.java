package dev.segue.gateway.edge.realtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.Http;
import dev.segue.gateway.testing.Realtime;
import dev.segue.proto.SegueException;
import dev.segue.v1.ThinkStart;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The habits of real frameworks, most of which an unexpected error ends for good. */
class RealtimeEdgeTest {
    @AutoClose
    private static final FakeMesh mesh = new FakeMesh();

    @AutoClose
    private final Realtime client = new Realtime(mesh.httpPort(), "any", "any");

    private final List<String> types = client.types;

    @Test
    void updatesMergeAndHarmlessOptionsPass() {
        send("""
                {'type': 'session.update', 'session': {'type': 'realtime', 'tracing': null, 'max_output_tokens': 'inf', 'audio': {
                  'input': {'noise_reduction': {'type': 'near_field'}, 'transcription': {'model': 'whisper-1'},
                    'turn_detection': {'type': 'semantic_vad', 'eagerness': 'auto', 'create_response': false}},
                  'output': {'voice': 'marin', 'speed': 1.0}}}}""");
        until("session.updated");
        send("{'type': 'session.update', 'session': {'instructions': 'Be brief.'}}");

        JsonNode session = until("session.updated").get("session");

        assertThat(session.at("/audio/output/voice").asString()).isEqualTo("marin");
        assertThat(session.at("/audio/input/turn_detection/create_response").toString())
                .isEqualTo("false");
        assertThat(session.get("instructions").asString()).isEqualTo("Be brief.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'input_audio_format': 'opus'",
                "'audio': {'input': {'format': {'type': 'audio/pcmu', 'rate': 16000}}}",
                "'audio': {'output': {'format': {'rate': 44100}}}",
                "'audio': {'input': {'format': {'channels': 2}}}"
            })
    void aFormatThatCannotBeFollowedIsRefused(String setting) {
        send("{'type': 'session.update', 'session': {" + setting + "}}");

        assertThat(until("error").at("/error/param").asString()).endsWith("format");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
'input_audio_format': 'g711_ulaw'                      | input/format         | {"type":"audio/pcmu"}
'output_audio_format': 'g711_alaw'                     | output/format        | {"type":"audio/pcma"}
'audio': {'input': {'format': {'type': 'audio/pcma'}}} | input/format         | {"type":"audio/pcma"}
'audio': {'output': {'format': {'rate': 16000}}}       | output/format        | {"type":"audio/pcm","rate":16000}
'input_audio_transcription': {'languages': ['de']} | input/transcription/language | "de"
            'instructions': ''                                     | input/turn_detection/type | "semantic_vad"
'turn_detection': {'silence_duration_ms': 800}         | input/turn_detection/type | "server_vad"
'turn_detection': {'eagerness': 'low'}                 | input/turn_detection/eagerness | "low"
'turn_detection': {'idle_timeout_ms': 6000}            | input/turn_detection/idle_timeout_ms | 6000
""")
    void aSettingOfTheLineComesBack(String setting, String path, String expected) {
        send("{'type': 'session.update', 'session': {" + setting + "}}");

        assertThat(until("session.updated").at("/session/audio/" + path).toString())
                .isEqualTo(expected);
    }

    @Test
    void aResponseOutOfBandAddsNothingToTheConversation() {
        send(
                "{'type': 'response.create', 'response': {'conversation': 'none', 'output_modalities': ['text'], 'input': [{'role': 'user', 'content': [{'type': 'input_text', 'text': 'Aside.'}]}]}}");

        JsonNode response = until("response.done").get("response");
        assertThat(response.at("/output/0/content/0/text").asString()).isEqualTo("Aside.");
        assertThat(response.get("conversation_id").isNull()).isTrue();
        assertThat(types).noneMatch(type -> type.startsWith("conversation."));
    }

    @Test
    void theOlderSpellingsAreFollowed() {
        send("""
                {'type': 'session.update', 'session': {'input_audio_format': 'pcm16', 'modalities': ['text'], 'voice': 'ash',
                  'turn_detection': null, 'input_audio_transcription': {'language': 'de'}}}""");

        JsonNode session = until("session.updated").get("session");

        assertThat(session.get("output_modalities").toString()).isEqualTo("[\"text\"]");
        assertThat(session.at("/audio/output/voice").asString()).isEqualTo("ash");
        assertThat(session.at("/audio/input/turn_detection").isNull()).isTrue();
        assertThat(session.at("/audio/input/transcription/language").asString()).isEqualTo("de");
    }

    @Test
    void aReplysEventsComeInOrderWithTheClientsIdsAndMetadata() {
        String frame = Http.base64("Seen.\n" + "x".repeat(4 << 20));
        send(
                "{'type': 'conversation.item.create', 'previous_item_id': 'root', 'item': {'id': 'mine', 'role': 'user', 'content': ["
                        + "{'type': 'input_image', 'image_url': 'data:image/jpeg;base64," + frame
                        + "'}, {'type': 'input_text', 'text': 'Hi.'}]}}");
        assertThat(until("conversation.item.done").at("/item/id").asString()).isEqualTo("mine");
        types.clear();

        send("{'type': 'response.create', 'response': {'instructions': null, 'metadata': {'client_event_id': '7'}}}");

        assertThat(until("response.created").at("/response/metadata").toString())
                .isEqualTo("{\"client_event_id\":\"7\"}");
        assertThat(until("response.done")
                        .at("/response/output/0/content/0/transcript")
                        .asString())
                .startsWith("Seen.");
        assertThat(types.stream().distinct())
                .containsExactly(
                        "response.created",
                        "response.output_item.added",
                        "conversation.item.added",
                        "response.content_part.added",
                        "response.output_audio_transcript.delta",
                        "response.output_audio.delta",
                        "response.output_audio.done",
                        "response.output_audio_transcript.done",
                        "response.content_part.done",
                        "response.output_item.done",
                        "conversation.item.done",
                        "response.done");
    }

    @Test
    void seguesOwnEventsGoToASessionThatAsks() {
        try (Realtime asking = new Realtime(mesh.httpPort(), "any&segue_events=true", "any")) {
            asking.send("{'type': 'session.update', 'session': {'segue_greeting': 'Hello.'}}");

            assertThat(asking.until("segue.words").at("/words/0/text").asString())
                    .isEqualTo("Hello.");
        }
    }

    @Test
    void aTextThatIsToBeReadVerbatimGoesStraightToTheTalker() {
        int thoughts = mesh.stages.thinker.starts().size();

        send(
                "{'type': 'response.create', 'response': {'instructions': 'Read the user text aloud verbatim. Be calm.', 'input': [{'role': 'user', 'content': [{'type': 'input_text', 'text': 'Who are you?'}]}]}}");

        assertThat(until("response.done")
                        .at("/response/output/0/content/0/transcript")
                        .asString())
                .isEqualTo("Who are you?");
        assertThat(types).contains("response.output_audio.delta");
        assertThat(mesh.stages.thinker.starts().stream().skip(thoughts)).allMatch(ThinkStart::getPrefillOnly);
    }

    @Test
    void aDeletedItemsIdMayBeUsedAgainButAnUnknownPlaceIsRefused() {
        String item = "'type': 'conversation.item.create', 'item': {'id': 'a', 'role': 'user', 'content': []}";
        send("{" + item + "}");
        send("{'type': 'conversation.item.delete', 'item_id': 'a'}");
        send("{'previous_item_id': 'b', " + item + "}");
        assertThat(until("error").at("/error/param").asString()).isEqualTo("previous_item_id");

        send("{" + item + "}");

        assertThat(until("conversation.item.added").at("/item/id").asString()).isEqualTo("a");
    }

    @Test
    void aToolCallIsAnnouncedBeforeItIsDone() {
        send(
                "{'type': 'response.create', 'response': {'tools': [{'type': 'function', 'name': 'f'}], 'tool_choice': 'required'}}");

        JsonNode announced = until("conversation.item.added").at("/item/call_id");
        JsonNode done = until("response.function_call_arguments.done");

        assertThat(done.get("call_id")).isEqualTo(announced);
        assertThat(done.get("arguments").asString()).isEqualTo("{\"a\":1}");
    }

    @Test
    void aTurnThatFailsIsAFailedResponseAndNoError() {
        mesh.stages.thinker.holdAfter(0).fail(SegueException.internal("It broke.", null));
        send("{'type': 'response.create'}");

        assertThat(until("response.done")
                        .at("/response/status_details/error/message")
                        .asString())
                .isEqualTo("It broke.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'type': 'response.cancel'                             | response_cancel_not_active
            'type': 'input_audio_buffer.commit'                   | input_audio_buffer_commit_empty
            'type': 'conversation.item.retrieve', 'item_id': 'x'  | item_retrieve_invalid_item_id
            'type': 'input_audio_buffer.append', 'audio': 'AA=='  | invalid_request
            'type': 'no.such.event'                               | invalid_request
            """)
    void anErrorHasItsCodeAndLeavesTheSocketOpen(String fields, String code) {
        send("{'event_id': 'e1', " + fields + "}");

        JsonNode error = until("error").get("error");

        assertThat(List.of(error.get("code").asString(), error.get("event_id").asString()))
                .containsExactly(code, "e1");
        send("{'type': 'input_audio_buffer.clear'}");
        until("input_audio_buffer.cleared");
    }

    private void send(String json) {
        client.send(json);
    }

    private JsonNode until(String type) {
        return client.until(type);
    }
}
