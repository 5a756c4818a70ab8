package dev.segue.gateway.edge.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.gateway.edge.http.Json;
import dev.segue.proto.SegueException;
import dev.segue.v1.Recording;
import dev.segue.v1.Transcript;
import dev.segue.v1.TranscriptSegment;
import java.time.Duration;
import java.util.Locale;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The values of a transcription's {@code response_format}. */
enum TranscriptFormat {
    JSON,
    TEXT,
    SRT,
    VTT,
    VERBOSE_JSON;

    static TranscriptFormat named(String name) {
        return switch (name) {
            case "json", "" -> JSON;
            case "text" -> TEXT;
            case "srt" -> SRT;
            case "vtt" -> VTT;
            case "verbose_json" -> VERBOSE_JSON;
            default ->
                throw SegueException.invalid(
                        "response_format", "response_format must be json, text, srt, vtt or verbose_json.");
        };
    }

    boolean isTimed() {
        return this != JSON && this != TEXT;
    }

    String mediaType() {
        return switch (this) {
            case JSON, VERBOSE_JSON -> "application/json";
            case TEXT, SRT -> "text/plain; charset=utf-8";
            case VTT -> "text/vtt; charset=utf-8";
        };
    }

    byte[] write(Transcript transcript, Recording asked) {
        return switch (this) {
            case JSON -> Json.bytes(brief(transcript));
            case VERBOSE_JSON -> Json.bytes(verbose(transcript, asked));
            case TEXT -> (transcript.getText() + "\n").getBytes(UTF_8);
            case SRT, VTT -> subtitles(transcript).getBytes(UTF_8);
        };
    }

    private static ObjectNode brief(Transcript transcript) {
        ObjectNode json = Json.object().put("text", transcript.getText());
        json.putObject("usage").put("type", "duration").put("seconds", (long) Math.ceil(transcript.getDurationS()));
        return json;
    }

    /** OpenAI names the language in English here, as in "french", though it takes a code. */
    private static ObjectNode verbose(Transcript transcript, Recording asked) {
        String language = Locale.forLanguageTag(asked.getTranslate() ? "en" : transcript.getLanguage())
                .getDisplayLanguage(Locale.ENGLISH);
        ObjectNode json = brief(transcript)
                .put("task", asked.getTranslate() ? "translate" : "transcribe")
                .put("language", language.toLowerCase(Locale.ROOT))
                .put("duration", transcript.getDurationS());
        if (asked.getWordTimes()) {
            ArrayNode words = json.putArray("words");
            transcript.getSegmentsList().stream()
                    .flatMap(segment -> segment.getWordsList().stream())
                    .forEach(word -> words.addObject()
                            .put("word", word.getText())
                            .put("start", word.getStartS())
                            .put("end", word.getEndS()));
        }
        ArrayNode segments = json.putArray("segments");
        for (TranscriptSegment segment : transcript.getSegmentsList()) {
            int id = segments.size();
            ArrayNode tokens = segments.addObject()
                    .put("id", id)
                    // Whisper's position in the recording, in frames of 10 ms.
                    .put("seek", Math.round(segment.getStartS() * 100))
                    .put("start", segment.getStartS())
                    .put("end", segment.getEndS())
                    .put("text", segment.getText())
                    .put("temperature", 0.0)
                    .put("avg_logprob", segment.getAvgLogprob())
                    .put("compression_ratio", segment.getCompressionRatio())
                    .put("no_speech_prob", segment.getNoSpeechProb())
                    .putArray("tokens");
            segment.getTokenIdsList().forEach(tokens::add);
        }
        return json;
    }

    private String subtitles(Transcript transcript) {
        StringBuilder file = new StringBuilder(this == VTT ? "WEBVTT\n\n" : "");
        int number = 0;
        for (Subtitles.Caption caption : transcript.getSegmentsList().stream()
                .flatMap(segment -> Subtitles.of(segment).stream())
                .toList()) {
            if (this == SRT) {
                file.append(++number).append('\n');
            }
            file.append("%s --> %s\n%s\n\n"
                    .formatted(time(caption.startS()), time(caption.endS()), escaped(caption.text())));
        }
        return file.toString();
    }

    /** An arrow would end the cue, and WebVTT has markup. */
    private String escaped(String line) {
        return this == VTT
                ? line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
                : line.replaceAll("-+>", "->");
    }

    private String time(double seconds) {
        Duration time = Duration.ofMillis(Math.round(seconds * 1000));
        return String.format(
                Locale.ROOT,
                "%02d:%02d:%02d%c%03d",
                time.toHours(),
                time.toMinutesPart(),
                time.toSecondsPart(),
                this == SRT ? ',' : '.',
                time.toMillisPart());
    }
}
