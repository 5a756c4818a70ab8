package dev.segue.transcriber.backend.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.HarnessCall;
import dev.segue.harness.StageHarness;
import dev.segue.kit.StageContext;
import dev.segue.media.Pcm16;
import dev.segue.media.Wav;
import dev.segue.relay.RemoteApi;
import dev.segue.relay.RemoteServer;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.backend.whisper.Fixtures;
import dev.segue.v1.Pcm;
import dev.segue.v1.Recording;
import dev.segue.v1.SegmentFound;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;
import dev.segue.v1.TranscribeStart;
import dev.segue.v1.TranscriptWord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RemoteTranscriberTest {
    private static final float[] SPEECH = Fixtures.samples("german.flac");

    private final List<String> forms = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> asked = new CompletableFuture<>();
    private final HttpServer server;

    @AutoClose
    private final StageHarness<TranscribeRequest, TranscribeResponse> stage;

    private volatile int status = 200;

    /** Null leaves a request unanswered. */
    private volatile String answer = "{\"text\": \"Hello.\"}";

    RemoteTranscriberTest() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/v1/audio/", exchange -> {
            forms.add(exchange.getRequestURI()
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            asked.complete(null);
            if (answer != null) {
                try (exchange) {
                    exchange.getResponseHeaders().add("Content-Type", "application/json");
                    exchange.sendResponseHeaders(status, 0);
                    exchange.getResponseBody().write(answer.getBytes(UTF_8));
                }
            }
        });
        server.start();
        RemoteTranscriberBackend backend = new RemoteTranscriberBackend(new RemoteApi(
                URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/v1"), "big", null));
        StageContext context = StageContext.of(StagePlan.unbudgeted(0, backend, 1));
        stage = new StageHarness<>(
                context,
                new RemoteTranscriber(
                        backend.api(),
                        RemoteServer.connect(backend.api(), Map.of()),
                        context.plan().limits()));
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void hintsArePassedOnAsServersTakeThem() {
        assertThat(segments(open(SPEECH, false))).singleElement().satisfies(found -> {
            assertThat(found.getSegment().getText()).isEqualTo(" Hello.");
            assertThat(found.getLanguage()).isEqualTo("de");
        });
        assertThat(forms)
                .singleElement()
                .asString()
                .startsWith("/v1/audio/transcriptions")
                .contains(
                        "\"model\"\r\n\r\nbig\r\n",
                        "\"language\"\r\n\r\nde\r\n",
                        "\"prompt\"\r\n\r\nZoë\r\n",
                        "\"response_format\"\r\n\r\njson\r\n",
                        "RIFF");
    }

    @Test
    void translationAndWordTimesAreAskedOfTheServer() {
        Recording.Builder recording = Recording.newBuilder()
                .setTranslate(true)
                .setWordTimes(true)
                .setPcm(Pcm.newBuilder()
                        .setData(ByteString.copyFrom(Pcm16.encode(SPEECH)))
                        .setSampleRateHz(Excerpt.SAMPLE_RATE_HZ));
        TranscribeRequest request = TranscribeRequest.newBuilder()
                .setStart(TranscribeStart.newBuilder().setRecording(recording))
                .build();
        assertThatThrownBy(() -> stage.open().send(request).endInput().rest())
                .hasMessageContaining("does not time words");
        answer = """
                {"text": "A B", "segments": [{"start": 0, "end": 1, "text": "A"}, {"start": 1, "end": 2, "text": "B"}],
                 "words": [{"word": "A", "start": 0.5, "end": 1}, {"word": "B", "start": 0.9, "end": 2}]}""";

        assertThat(segments(stage.open().send(request).endInput()))
                .map(found -> found.getSegment().getWordsList().stream()
                        .map(TranscriptWord::getText)
                        .toList())
                .containsExactly(List.of("A"), List.of("B"));
        assertThat(forms.getLast()).startsWith("/v1/audio/translations").contains("[]\"\r\n\r\nword", "verbose_json");
    }

    @Test
    void aLongRecordingGoesInWindowsWithoutItsSilenceAndKeepsItsTimes() {
        answer =
                "{\"text\": \"A B\", \"language\": \"french\", \"segments\": [{\"start\": 0.3, \"end\": 1, \"text\": \"A\"}, {\"start\": 1, \"end\": 99, \"text\": \" B\"}]}";
        double speechS = (double) SPEECH.length / Excerpt.SAMPLE_RATE_HZ;
        List<SegmentFound> found =
                segments(open(Fixtures.join(SPEECH, new float[100 * Excerpt.SAMPLE_RATE_HZ], SPEECH), true));

        assertThat(forms).hasSize(2).allMatch(form -> form.contains("verbose_json"));
        assertThat(found).hasSize(4).allMatch(each -> each.getLanguage().equals("fr"));
        assertThat(found.get(2).getSegment().getStartS()).isCloseTo(speechS + 100, within(0.5));
        assertThat(found.get(3).getSegment().getEndS()).isCloseTo(2 * speechS + 100, within(0.5));
    }

    @Test
    void aServersFailureIsNotTakenForSilence() {
        answer = "{}";
        assertThatThrownBy(() -> segments(open(SPEECH, false))).hasMessageContaining("without its text");
        status = 429;
        answer = "{\"error\": {\"message\": \"Slow down.\"}}";
        assertThatThrownBy(() -> segments(open(SPEECH, false))).hasMessageContaining("Slow down.");
    }

    @Test
    void anAbortDoesNotWaitForTheServer() {
        answer = null;
        HarnessCall<TranscribeRequest, TranscribeResponse> call = open(SPEECH, false);
        asked.join();
        call.abort();

        assertThat(segments(call)).isEmpty();
        assertThat(stage.describe().getStatus().getActive()).isZero();
    }

    private HarnessCall<TranscribeRequest, TranscribeResponse> open(float[] samples, boolean timestamps) {
        HarnessCall<TranscribeRequest, TranscribeResponse> call = stage.open();
        Recording.Builder recording = Recording.newBuilder()
                .setFile(ByteString.copyFrom(Wav.file(Pcm16.encode(samples), Excerpt.SAMPLE_RATE_HZ)))
                .setLanguage("de-AT")
                .setPrompt("Zoë");
        call.send(TranscribeRequest.newBuilder()
                .setStart(TranscribeStart.newBuilder().setRecording(recording).setTimestamps(timestamps))
                .build());
        return call;
    }

    private static List<SegmentFound> segments(HarnessCall<TranscribeRequest, TranscribeResponse> call) {
        return call.rest().stream()
                .filter(TranscribeResponse::hasSegment)
                .map(TranscribeResponse::getSegment)
                .toList();
    }
}
