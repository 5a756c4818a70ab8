package dev.segue.gateway.edge.openai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.FakeTalker;
import dev.segue.gateway.testing.Http;
import dev.segue.proto.SegueException;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AudioRoutesTest {
    @AutoClose
    private static final FakeMesh mesh = new FakeMesh();

    private final Http http = new Http(mesh.httpPort());

    @Test
    void speechIsMp3UnlessAskedOtherwise() {
        assertThat(speak("'voice': 'ash'").header("Content-Type")).isEqualTo("audio/mpeg");
        assertThat(speak("'response_format': 'wav'").text()).startsWith("RIFF");
        speak("'response_format': 'midi'").assertRefused(400, "response_format", "opus");
        speak("'speed': 9").assertRefused(400, "speed");
    }

    @Test
    void speechInEventsIsTheSameAudio() {
        String options = "'response_format': 'pcm', 'seed': 3";
        var events = speak(options + ", 'stream_format': 'sse'");

        assertThat(Base64.getDecoder().decode(String.join("", events.pieces("/audio"))))
                .hasSize(2 * 2 * FakeTalker.WORD_FRAMES)
                .isEqualTo(speak(options).response().body());
        assertThat(events.pieces("/type").getLast()).isEqualTo("speech.audio.done");
    }

    @Test
    void bareSpeechThatFailsHalfWayBreaksItsConnection() {
        mesh.stages.talker.holdAfter(2).fail(SegueException.internal("It broke.", null));

        assertThatThrownBy(() -> speak("'response_format': 'pcm'")).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void aTranscriptComesInEachFormat() {
        String said = "One <b>.\nTwo.";

        assertThat(http.transcribe(said).at("/text")).isEqualTo("One <b>. Two.");
        assertThat(http.transcribe(said, "response_format", "text").text()).isEqualTo("One <b>. Two.\n");
        assertThat(http.transcribe(said, "response_format", "srt").text())
                .endsWith("2\n00:00:01,000 --> 00:00:02,000\nTwo.\n\n");
        assertThat(http.transcribe(said, "response_format", "vtt").text())
                .startsWith("WEBVTT\n\n00:00:00.000 --> 00:00:01.000\nOne &lt;b&gt;.\n");
        var verbose = http.transcribe(said, "response_format", "verbose_json");
        assertThat(List.of(verbose.at("/language"), verbose.at("/duration"), verbose.at("/segments/1/start")))
                .containsExactly("english", "2.0", "1.0");
        var streamed = http.transcribe(said, "stream", "true");
        assertThat(streamed.pieces("/delta")).containsExactly("One <b>.", " Two.");
        assertThat(streamed.pieces("/text")).containsExactly("One <b>. Two.");
    }

    @Test
    void aBadTranscriptionRequestNamesItsFault() {
        http.transcribe("broken", "stream", "true").assertRefused(400, "damaged");
        http.transcribe("").assertRefused(400, "empty");
        http.transcribe("x".repeat(33 << 20)).assertRefused(400, "max_input_bytes");
        http.transcribe("x", "timestamp_granularities[]", "word").assertRefused(400, "verbose_json");
        http.post("/v1/audio/transcriptions", "{}").assertRefused(400, "multipart/form-data");
    }

    @Test
    void listsTheModelAndItsVoices() {
        assertThat(http.get("/v1/models").at("/data/0/id")).isEqualTo("omni");
        assertThat(http.get("/v1/audio/models").at("/models/0/id")).isEqualTo("omni");
        assertThat(http.get("/v1/audio/voices").at("/voices/1/id")).isEqualTo("en_GB-second-medium");
        http.get("/v1/responses/resp_1").assertRefused(404, "previous_response_id");
    }

    private Http.Answer speak(String options) {
        return http.post("/v1/audio/speech", "{'model': 'tts-1', 'input': 'Two words.', " + options + "}");
    }

    @Test
    void aLongSegmentBecomesCuesOfTwoShortLines() {
        String line = "word ".repeat(7) + "ending.";

        assertThat(http.transcribe((line + " ").repeat(4), "response_format", "srt")
                        .text())
                .isEqualTo(
                        "1\n00:00:00,000 --> 00:00:00,500\n%1$s\n%1$s\n\n2\n00:00:00,500 --> 00:00:01,000\n%1$s\n%1$s\n\n"
                                .formatted(line));
    }
}
