package dev.segue.gateway.edge.openai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.Http;
import dev.segue.proto.SegueException;
import dev.segue.v1.Message;
import dev.segue.v1.Role;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ResponsesRouteTest {
    @AutoClose
    private static final FakeMesh mesh = new FakeMesh();

    private final Http http = new Http(mesh.httpPort());

    @Test
    void aStreamTellsOfEachStepInOrderAndEndsWithTheWhole() {
        Http.Answer answer = respond("'input': 'one two three', 'stream': true, 'max_output_tokens': 2");

        assertThat(answer.pieces("/type").stream().map(type -> type.replace("response.", "")))
                .containsExactly(
                        "created",
                        "in_progress",
                        "output_item.added",
                        "content_part.added",
                        "output_text.delta",
                        "output_text.delta",
                        "output_text.done",
                        "content_part.done",
                        "output_item.done",
                        "incomplete");
        JsonNode last = answer.events().getLast();
        assertThat(last.at("/response/output/0/content/0/text").asString()).isEqualTo("one two");
        assertThat(last.at("/response/incomplete_details/reason").asString()).isEqualTo("max_output_tokens");
        assertThat(last.get("sequence_number").asInt()).isEqualTo(9);
    }

    @Test
    void aConversationGoesOnFromAResponseWithItsCallsButNotItsInstructions() {
        Http.Answer first = respond(
                "'instructions': 'Old.', 'input': 'Look.', 'tools': [{'type': 'function', 'name': 'f'}], 'tool_choice': {'type': 'function', 'name': 'f'}");
        assertThat(first.at("/output/0/arguments")).isEqualTo("{\"a\":1}");

        respond(
                "'previous_response_id': '%s', 'input': [{'type': 'function_call_output', 'call_id': '%s', 'output': 'Done.'}]"
                        .formatted(first.at("/id"), first.at("/output/0/call_id")));

        List<Message> prompt =
                mesh.stages.thinker.starts().getLast().getConversation().getMessagesList();
        assertThat(prompt)
                .extracting(Message::getRole)
                .containsExactly(Role.ROLE_USER, Role.ROLE_ASSISTANT, Role.ROLE_TOOL);
        assertThat(prompt.get(1).getToolCalls(0).getId())
                .isEqualTo(prompt.get(2).getToolCallId());
    }

    @Test
    void aResponseThatWasNotStoredCannotBeContinued() {
        String id = respond("'input': 'Hi.', 'store': false").at("/id");

        respond("'input': 'Hi.', 'previous_response_id': '" + id + "'").assertRefused(400, "previous_response_id");
    }

    @Test
    void aFailureInMidStreamIsAFailedResponse() {
        mesh.stages.thinker.holdAfter(2).fail(SegueException.internal("It broke.", null));

        JsonNode last =
                respond("'input': 'one two three', 'stream': true").events().getLast();

        assertThat(last.get("type").asString()).isEqualTo("response.failed");
        assertThat(last.at("/response/error/message").asString()).isEqualTo("It broke.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
'input': []                                           | input
'input': 'Hi.', 'background': true                    | background
'input': 'Hi.', 'tools': [{'type': 'web_search'}]     | tools[0].type
'input': [{'type': 'item_reference', 'id': 'a'}]      | input[0].type
'input': [{'role': 'user'}]                           | input[0].content
""")
    void whatCannotBeGivenIsRefusedByName(String fields, String name) {
        respond(fields).assertRefused(400, name);
    }

    private Http.Answer respond(String fields) {
        return http.post("/v1/responses", "{" + fields + "}");
    }
}
