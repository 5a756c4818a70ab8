package dev.segue.talker.backend.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.HarnessCall;
import dev.segue.harness.StageHarness;
import dev.segue.kit.StageContext;
import dev.segue.media.Wav;
import dev.segue.relay.RemoteApi;
import dev.segue.relay.RemoteServer;
import dev.segue.talker.TalkerStage;
import dev.segue.v1.Abilities;
import dev.segue.v1.Phrase;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;
import dev.segue.v1.SpeakStart;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class RemoteTalkerTest {
    private final BlockingQueue<JsonNode> asked = new LinkedBlockingQueue<>();
    private final HttpServer server;

    @AutoClose
    private final StageHarness<SpeakRequest, SpeakResponse> stage;

    /** Two seconds, at another rate than Segue's. Null leaves a request unanswered. */
    private volatile byte[] answer = Wav.file(new byte[4 * 22_050], 22_050);

    RemoteTalkerTest() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/v1/audio/speech", exchange -> {
            asked.add(JsonMapper.shared().readTree(exchange.getRequestBody().readAllBytes()));
            if (answer != null) {
                try (exchange) {
                    exchange.sendResponseHeaders(200, 0);
                    exchange.getResponseBody().write(answer);
                }
            }
        });
        server.start();
        RemoteApi api = new RemoteApi(
                URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/v1"), "tts", null);
        RemoteTalkerBackend backend = new RemoteTalkerBackend(api, List.of("ada"), "en");
        stage = new StageHarness<>(
                StageContext.of(StagePlan.unbudgeted(3, backend, 1)),
                new TalkerStage(new RemoteTalker(backend, RemoteServer.connect(api, Map.of()))));
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void aPhraseComesAtSeguesRateAndNothingMoreIsPromised() {
        List<SpeakResponse> sent = say("Oh", "wonders.").rest();

        assertThat(asked.remove().toString())
                .isEqualTo(
                        "{\"model\":\"tts\",\"input\":\"Oh wonders.\",\"voice\":\"ada\",\"speed\":1.5,\"response_format\":\"wav\"}");
        assertThat(sent.getFirst().getPlan().getFrames()).isEqualTo(48_000);
        assertThat(stage.describe().getAbilities())
                .returns(false, Abilities::getResumes)
                .returns(false, Abilities::getTimesWords);
        assertThat(frames(sent)).isEqualTo(48_000);
        assertThat(stage.describe().getAbilities().getVoiceLanguagesMap()).isEqualTo(Map.of("ada", "en"));
    }

    @Test
    void anAnswerThatIsNoSoundOrTooLongIsTheServersFault() {
        answer = "<html>Hello</html>".getBytes(UTF_8);
        assertThatThrownBy(say("Hello.")::rest).hasMessageContaining("cannot be played");
        answer = Wav.file(new byte[RemoteTalker.MAX_FILE_BYTES], 24_000);
        assertThatThrownBy(say("Hello.")::rest).hasMessageContaining("for one phrase");
    }

    @Test
    void anAbortDoesNotWaitForTheServer() throws InterruptedException {
        answer = null;
        HarnessCall<SpeakRequest, SpeakResponse> call = say("Hello.");
        asked.take();

        assertThat(call.abort().getAborted()).isTrue();
    }

    private HarnessCall<SpeakRequest, SpeakResponse> say(String... words) {
        return stage.open()
                .send(SpeakRequest.newBuilder()
                        .setStart(SpeakStart.newBuilder().setVoice("ada").setSpeed(1.5f))
                        .build())
                .send(SpeakRequest.newBuilder()
                        .setPhrase(Phrase.newBuilder().addAllWords(List.of(words)))
                        .build())
                .endInput();
    }

    private static int frames(List<SpeakResponse> sent) {
        return sent.stream().mapToInt(message -> message.getPcm().size()).sum() / 2;
    }
}
