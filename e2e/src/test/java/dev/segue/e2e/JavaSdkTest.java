package dev.segue.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.core.JsonValue;
import com.openai.errors.BadRequestException;
import com.openai.helpers.ChatCompletionAccumulator;
import com.openai.models.audio.speech.SpeechCreateParams;
import com.openai.models.audio.transcriptions.TranscriptionCreateParams;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import com.openai.models.chat.completions.ChatCompletionStreamOptions;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** OpenAI's Java SDK and the JDK's own client, against the shared mesh. */
class JavaSdkTest {
    private static final String QUESTION = "What is the capital of France? Answer in one word.";

    private final String baseUrl = "http://" + SharedMesh.get().httpAddress() + "/v1";

    @AutoClose
    private final OpenAIClient client = OpenAIOkHttpClient.builder()
            .baseUrl(baseUrl)
            .apiKey("unused")
            .responseValidation(true)
            .build();

    private final ChatCompletionCreateParams.Builder ask =
            ChatCompletionCreateParams.builder().model("gpt-4o").temperature(0).addUserMessage(QUESTION);

    @Test
    void aWholeReplyAndAnAccumulatedStreamAgree() {
        var whole = client.chat().completions().create(ask.build());
        var accumulator = ChatCompletionAccumulator.create();
        ask.streamOptions(
                ChatCompletionStreamOptions.builder().includeUsage(true).build());
        try (var stream = client.chat().completions().createStreaming(ask.build())) {
            stream.stream().forEach(accumulator::accumulate);
        }

        assertThat(List.of(whole, accumulator.chatCompletion())).allSatisfy(reply -> {
            assertThat(reply.choices().getFirst().message().content().map(Samples::plain))
                    .contains("paris");
            assertThat(reply.usage().orElseThrow().completionTokens()).isPositive();
        });
    }

    @Test
    void whatItSaysItHears(@TempDir Path folder) throws IOException {
        Path mp3 = folder.resolve("speech.mp3");
        var say = SpeechCreateParams.builder()
                .model("tts-1")
                .voice("alloy")
                .input(QUESTION)
                .putAdditionalBodyProperty("seed", JsonValue.from(1))
                .build();
        try (var speech = client.audio().speech().create(say)) {
            Files.copy(speech.body(), mp3);
        }

        var heard = client.audio()
                .transcriptions()
                .create(TranscriptionCreateParams.builder()
                        .model("whisper-1")
                        .file(mp3)
                        .build());

        assertThat(heard.asTranscription().text()).containsIgnoringCase("capital of France");
    }

    @Test
    void aRefusalIsTheSdksOwnException() {
        assertThatThrownBy(() -> client.chat().completions().create(ask.n(2).build()))
                .isInstanceOf(BadRequestException.class)
                .hasMessageContaining("n must be 1");
    }

    @Test
    void aDefaultHttpClientIsServedDespiteItsUpgradeOffer() throws IOException, InterruptedException {
        String body = "{\"temperature\": 0, \"messages\": [{\"role\": \"user\", \"content\": \"" + QUESTION + "\"}]}";
        try (HttpClient plain = HttpClient.newHttpClient()) {
            var request = HttpRequest.newBuilder(URI.create(baseUrl + "/chat/completions"))
                    .POST(HttpRequest.BodyPublishers.ofString(body))
                    .build();

            assertThat(plain.send(request, HttpResponse.BodyHandlers.ofString()).body())
                    .contains("Paris");
        }
    }
}
