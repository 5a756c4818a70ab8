package dev.segue.transcriber.backend.openai;

import dev.segue.media.Pcm16;
import dev.segue.media.Wav;
import dev.segue.relay.EngineRequest;
import dev.segue.transcriber.Excerpt;
import dev.segue.v1.SegmentFound;
import dev.segue.v1.TranscribeStart;
import dev.segue.v1.TranscriptSegment;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** OpenAI's request for one excerpt's words, and its answer. */
final class TranscriptionForm {
    private TranscriptionForm() {}

    /** Times are asked for only if they are wanted, since some models refuse to give them. */
    static EngineRequest request(String model, TranscribeStart start, Excerpt excerpt) {
        String boundary = UUID.randomUUID().toString();
        String part = "--" + boundary + "\r\nContent-Disposition: form-data; name=";
        StringBuilder head = new StringBuilder();
        Map.of(
                        "model",
                        model,
                        "response_format",
                        start.getTimestamps() ? "verbose_json" : "json",
                        "language",
                        askedLanguage(start),
                        "prompt",
                        start.getRecording().getPrompt())
                .forEach((name, value) ->
                        head.append(value.isEmpty() ? "" : part + '"' + name + "\"\r\n\r\n" + value + "\r\n"));
        head.append(part).append("\"file\"; filename=\"speech.wav\"\r\nContent-Type: audio/wav\r\n\r\n");
        return new EngineRequest(
                "/audio/transcriptions",
                "multipart/form-data; boundary=" + boundary,
                BodyPublishers.concat(
                        BodyPublishers.ofString(head.toString()),
                        BodyPublishers.ofByteArray(Wav.file(Pcm16.encode(excerpt.samples()), Excerpt.SAMPLE_RATE_HZ)),
                        BodyPublishers.ofString("\r\n--" + boundary + "--\r\n")));
    }

    /** With times from the start of the whole recording. An answer without segments is one. */
    static List<SegmentFound> segments(JsonNode answer, TranscribeStart start, Excerpt excerpt) {
        double fromS = (double) excerpt.start() / Excerpt.SAMPLE_RATE_HZ;
        double toS = (double) excerpt.end() / Excerpt.SAMPLE_RATE_HZ;
        String language = isoCode(answer.path("language").stringValue("")).orElse(askedLanguage(start));
        return (answer.path("segments").isEmpty()
                        ? Stream.of(answer)
                        : answer.path("segments").valueStream())
                .filter(segment -> !segment.path("text").stringValue("").isBlank())
                .map(segment -> SegmentFound.newBuilder()
                        .setLanguage(language)
                        .setSegment(TranscriptSegment.newBuilder()
                                .setText(
                                        " " + segment.path("text").stringValue().strip())
                                .setStartS(
                                        Math.clamp(fromS + segment.path("start").asDouble(0), Math.max(0, fromS), toS))
                                .setEndS(Math.clamp(
                                        fromS + segment.path("end").asDouble(toS - fromS), Math.max(0, fromS), toS)))
                        .build())
                .toList();
    }

    /** Clients pass on a locale such as {@code en-US}, which servers refuse. */
    private static String askedLanguage(TranscribeStart start) {
        return start.getRecording().getLanguage().strip().split("[-_]", 2)[0].toLowerCase(Locale.ROOT);
    }

    /** OpenAI names a language in English, and other servers by its code. */
    private static Optional<String> isoCode(String given) {
        return Stream.of(Locale.getISOLanguages())
                .map(Locale::of)
                .filter(locale -> given.equalsIgnoreCase(locale.getLanguage())
                        || given.equalsIgnoreCase(locale.getDisplayLanguage(Locale.ENGLISH)))
                .map(Locale::getLanguage)
                .findFirst();
    }
}
