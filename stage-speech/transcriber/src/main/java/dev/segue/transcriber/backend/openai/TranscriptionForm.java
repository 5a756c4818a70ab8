package dev.segue.transcriber.backend.openai;

import dev.segue.media.Pcm16;
import dev.segue.media.Wav;
import dev.segue.proto.SegueException;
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
                        start.getTimestamps() || start.getRecording().getWordTimes() ? "verbose_json" : "json",
                        "timestamp_granularities[]",
                        start.getRecording().getWordTimes() ? "word" : "",
                        "language",
                        start.getRecording().getTranslate() ? "" : askedLanguage(start),
                        "prompt",
                        start.getRecording().getPrompt())
                .forEach((name, value) ->
                        head.append(value.isEmpty() ? "" : part + '"' + name + "\"\r\n\r\n" + value + "\r\n"));
        if (start.getRecording().getWordTimes()) {
            head.append(part).append("\"timestamp_granularities[]\"\r\n\r\nsegment\r\n");
        }
        head.append(part).append("\"file\"; filename=\"speech.wav\"\r\nContent-Type: audio/wav\r\n\r\n");
        return new EngineRequest(
                start.getRecording().getTranslate() ? "/audio/translations" : "/audio/transcriptions",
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
        List<SegmentFound> segments = (answer.path("segments").isEmpty()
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
        return start.getRecording().getWordTimes() && !segments.isEmpty()
                ? withWords(segments, answer.path("words"), fromS, toS)
                : segments;
    }

    /** Each word goes to the last segment that has begun by its middle. */
    private static List<SegmentFound> withWords(List<SegmentFound> segments, JsonNode words, double fromS, double toS) {
        if (words.isEmpty()) {
            throw SegueException.unsupported(
                    "timestamp_granularities", "The transcriber's server does not time words.");
        }
        List<SegmentFound.Builder> timed =
                segments.stream().map(SegmentFound::toBuilder).toList();
        for (JsonNode word : words) {
            double startS = Math.clamp(fromS + word.path("start").asDouble(0), Math.max(0, fromS), toS);
            double endS = Math.clamp(fromS + word.path("end").asDouble(0), startS, toS);
            timed.reversed().stream()
                    .filter(found -> found.getSegment().getStartS() <= (startS + endS) / 2)
                    .findFirst()
                    .orElse(timed.getFirst())
                    .getSegmentBuilder()
                    .addWordsBuilder()
                    .setText(word.path("word").stringValue("").strip())
                    .setStartS(startS)
                    .setEndS(endS);
        }
        return timed.stream().map(SegmentFound.Builder::build).toList();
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
