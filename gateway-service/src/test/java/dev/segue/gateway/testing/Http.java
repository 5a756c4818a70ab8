package dev.segue.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A default JDK client, which offers an h2c upgrade. JSON may be written with single quotes. */
public record Http(int port) {
    public static final HttpClient CLIENT = HttpClient.newHttpClient();

    public record Answer(HttpResponse<byte[]> response) {
        public int status() {
            return response.statusCode();
        }

        public String header(String name) {
            return response.headers().firstValue(name).orElse("");
        }

        public String text() {
            return new String(response.body(), UTF_8);
        }

        public JsonNode json() {
            return JsonMapper.shared().readTree(response.body());
        }

        public String at(String pointer) {
            return json().at(pointer).asString();
        }

        public List<JsonNode> events() {
            return text().lines()
                    .filter(line -> line.startsWith("data: {"))
                    .map(line -> JsonMapper.shared().readTree(line.substring(6)))
                    .toList();
        }

        /** What the events hold at this place, where they have it. */
        public List<String> pieces(String pointer) {
            return events().stream()
                    .map(event -> event.at(pointer))
                    .filter(JsonNode::isString)
                    .map(JsonNode::asString)
                    .toList();
        }

        public void assertRefused(int status, String... words) {
            assertThat(status()).as(text()).isEqualTo(status);
            assertThat(at("/error/message")).contains(words);
            assertThat(json().get("error").propertyNames()).containsExactly("message", "type", "param", "code");
        }
    }

    public static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    public HttpRequest.Builder to(String path, String... headers) {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
        return headers.length == 0 ? request : request.headers(headers);
    }

    public Answer get(String path, String... headers) {
        return send(to(path, headers)).join();
    }

    public Answer post(String path, String json, String... headers) {
        return start(path, json, headers).join();
    }

    public CompletableFuture<Answer> start(String path, String json, String... headers) {
        return send(to(path, headers).POST(BodyPublishers.ofString(json.replace('\'', '"'))));
    }

    /** {@code fields} are names and values in turn. */
    public Answer transcribe(String file, String... fields) {
        return upload(to("/v1/audio/transcriptions"), "file", file, fields);
    }

    public Answer upload(HttpRequest.Builder request, String part, String file, String... fields) {
        StringBuilder form = new StringBuilder();
        for (int i = 0; i < fields.length; i += 2) {
            form.append("--b\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n"
                    .formatted(fields[i], fields[i + 1]));
        }
        form.append("--b\r\nContent-Disposition: form-data; name=\"%s\"; filename=\"a.wav\"\r\n\r\n%s\r\n--b--\r\n"
                .formatted(part, file));
        return send(request.header("Content-Type", "multipart/form-data; boundary=b")
                        .POST(BodyPublishers.ofString(form.toString())))
                .join();
    }

    /** Writes a request as it is, and leaves the socket open. */
    public Socket raw(String request) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    public static CompletableFuture<Answer> send(HttpRequest.Builder request) {
        return CLIENT.sendAsync(request.build(), BodyHandlers.ofByteArray())
                .thenApply(Answer::new)
                .orTimeout(1, TimeUnit.MINUTES);
    }
}
