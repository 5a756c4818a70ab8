package dev.segue.gateway.turn;

import static dev.segue.gateway.testing.Pipelines.assertHoldsNothing;
import static dev.segue.gateway.testing.Pipelines.assertRefused;
import static dev.segue.gateway.testing.Requests.ask;
import static dev.segue.gateway.testing.Requests.askAloud;
import static dev.segue.gateway.testing.Requests.image;
import static dev.segue.gateway.testing.Requests.recording;
import static dev.segue.gateway.testing.Requests.text;
import static dev.segue.v1.FailureCode.FAILURE_CODE_FULL;
import static dev.segue.v1.FailureCode.FAILURE_CODE_INVALID_REQUEST;
import static dev.segue.v1.FailureCode.FAILURE_CODE_UNSUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.segue.gateway.testing.ClockedPipeline;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.v1.End;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Sampling;
import dev.segue.v1.Voice;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RefusalTest {
    @AutoClose
    private static final ClockedPipeline mesh = new ClockedPipeline(
            FakeStages.YAML
                    .replace("whisper.v1,", "whisper.v1, max_input_bytes: 2000,")
                    .replace("idefics3.v1,", "idefics3.v1, max_images: 2,")
                    .replace(
                            "text.v1,",
                            "text.v1, max_num_seqs: 1, max_queue_length: 0, max_new_tokens: 50, max_text_bytes: 2000,")
                    .replace("piper.v1,", "piper.v1, max_output_audio_s: 2,"),
            1);

    static Stream<Arguments> badRequests() {
        return Stream.of(
                arguments("no conversation", GenerateRequest.newBuilder()),
                arguments("request id", ask(text("a")).setRequestId("a\r\nSet-Cookie: x")),
                arguments(
                        "temperature",
                        ask(text("a")).setSampling(Sampling.newBuilder().setTemperature(Float.NaN))),
                arguments(
                        "max_new_tokens of 50",
                        ask(text("a")).setSampling(Sampling.newBuilder().setMaxNewTokens(51))),
                arguments(
                        "max_new_tokens of 50",
                        ask(text("a")).setSampling(Sampling.newBuilder().setMaxNewTokens(-1))),
                arguments("2002 bytes of text, over the limit max_text_bytes", ask(text("é".repeat(1001)))),
                arguments("max_input_bytes", ask(recording("a".repeat(2001)))),
                arguments("max_images", ask(image("a"), image("b"), image("c"))),
                arguments(
                        "max_output_audio_s", GenerateRequest.newBuilder().setSay("Far too much to say. ".repeat(10))),
                arguments("recording is empty", ask(recording(""))),
                arguments(
                        "en_US-first-medium",
                        ask(text("a")).setVoice(Voice.newBuilder().setName("nobody"))),
                arguments("speed", ask(text("a")).setVoice(Voice.newBuilder().setSpeed(9))),
                arguments("image is damaged", askAloud(recording("fine"), image("broken"))),
                arguments("recording is damaged", askAloud(recording("broken"), image("fine"))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badRequests")
    void aBadRequestIsRefusedByNameWithNoEventsAndHoldsNothing(String cause, GenerateRequest.Builder request) {
        assertRefused(() -> mesh.start(request).next(), FAILURE_CODE_INVALID_REQUEST, cause);
        assertHoldsNothing(mesh.switchboard);
    }

    @Test
    void aFullStageRefusesAtOnceAndThePlacesTakenElsewhereAreGivenBack() {
        Gate gate = mesh.stages.thinker.holdAfter(1);
        ReplyStream running = mesh.start(ask(text("one")));
        gate.awaitReached();

        for (int i = 0; i < 40; i++) {
            assertRefused(() -> mesh.start(ask(recording("two"))), FAILURE_CODE_FULL, "thinker is full");
        }

        gate.open();
        running.whole();
        assertThat(mesh.start(ask(recording("three"))).whole().getEnd().getText())
                .isEqualTo("three");
    }

    @Test
    void speechThatOutgrowsItsLimitEndsWithAnErrorThatNamesIt() {
        End end =
                mesh.start(askAloud(text("One two three. ".repeat(6)))).whole().getEnd();

        assertThat(end.getFailure().getParam()).isEqualTo("max_output_audio_s");
        assertThat(end.getAudioMetadata().getDurationS()).isLessThanOrEqualTo(2);
    }

    @Test
    void aMissingStageIsNamed() {
        try (var textOnly = new ClockedPipeline(FakeStages.YAML.replaceAll(".*onnx.*\n", ""), 1)) {
            assertRefused(() -> textOnly.start(ask(image("a"))), FAILURE_CODE_UNSUPPORTED, "vision");
            assertRefused(() -> textOnly.start(ask(recording("a"))), FAILURE_CODE_UNSUPPORTED, "transcriber");
            assertRefused(() -> textOnly.start(askAloud(text("a"))), FAILURE_CODE_UNSUPPORTED, "talker");
        }
    }
}
