package dev.segue.transcriber.backend.whisper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.transcriber.Excerpt;
import dev.segue.v1.TranscriptSegment;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** Splits a hypothesis at its times, and places the pieces in the recording. */
final class Segments {
    private Segments() {}

    /** Text with no time before or after it runs from the excerpt's start or to its end. Mere punctuation is dropped. */
    static List<TranscriptSegment> of(Hypothesis hypothesis, Excerpt excerpt, WhisperVocabulary vocabulary) {
        TranscriptSegment common = TranscriptSegment.newBuilder()
                .setAvgLogprob((float) hypothesis.avgLogprob())
                .setNoSpeechProb((float) hypothesis.noSpeechProb())
                .setCompressionRatio(compressionRatio(vocabulary.decode(hypothesis.tokens())))
                .build();
        List<TranscriptSegment> segments = new ArrayList<>();
        List<Integer> text = new ArrayList<>();
        long start = Math.max(0, excerpt.start());
        for (int token : hypothesis.tokens()) {
            if (vocabulary.isText(token)) {
                text.add(token);
            } else {
                long time = position(token, excerpt, vocabulary);
                segments.add(segment(common, start, time, text, vocabulary));
                text.clear();
                start = time;
            }
        }
        segments.add(segment(common, start, excerpt.end(), text, vocabulary));
        if (!hypothesis.onsets().isEmpty()) {
            for (int index = 0, from = 0;
                    index < segments.size();
                    from += segments.get(index++).getTokenIdsCount()) {
                TranscriptSegment segment = segments.get(index);
                List<Integer> onsets = hypothesis.onsets().subList(from, from + segment.getTokenIdsCount() + 1);
                segments.set(
                        index,
                        segment.toBuilder()
                                .addAllWords(Words.of(segment.getTokenIdsList(), onsets, excerpt, vocabulary))
                                .build());
            }
        }
        segments.removeIf(segment -> segment.getText().codePoints().noneMatch(Character::isLetterOrDigit));
        if (!segments.isEmpty()) {
            hypothesis
                    .ending()
                    .ifPresent(ending -> segments.add(segments.removeLast().toBuilder()
                            .setLastWordProb((float) ending.lastWordProb())
                            .setSentenceEndProb((float) ending.sentenceEndProb())
                            .build()));
        }
        return segments;
    }

    /** The sample of the recording that a time token names. */
    static long position(int timestamp, Excerpt excerpt, WhisperVocabulary vocabulary) {
        long offset = (long) (timestamp - vocabulary.firstTimestamp) * WhisperModel.SAMPLES_PER_POSITION;
        return Math.clamp(excerpt.start() + offset, 0, excerpt.end());
    }

    private static TranscriptSegment segment(
            TranscriptSegment common, long start, long end, List<Integer> text, WhisperVocabulary vocabulary) {
        return common.toBuilder()
                .setStartS((double) start / Excerpt.SAMPLE_RATE_HZ)
                .setEndS((double) end / Excerpt.SAMPLE_RATE_HZ)
                .setText(vocabulary.decode(text))
                .addAllTokenIds(text)
                .build();
    }

    /** How far zlib shrinks the text. OpenAI's clients take a ratio over 2.4 as the sign of a loop. */
    private static float compressionRatio(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        try (Deflater deflater = new Deflater()) {
            deflater.setInput(bytes);
            deflater.finish();
            byte[] discarded = new byte[1024];
            while (!deflater.finished()) {
                deflater.deflate(discarded);
            }
            return (float) bytes.length / deflater.getBytesWritten();
        }
    }
}
