package dev.segue.transcriber.backend.whisper;

import dev.segue.transcriber.Excerpt;
import dev.segue.v1.TranscriptWord;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Gathers a segment's tokens into timed words. */
final class Words {
    private static final Pattern UNSPACED = Pattern.compile(
            "[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsThai}\\p{IsLao}\\p{IsMyanmar}\\p{IsKhmer}].*");
    private static final Pattern OUTER_MARKS = Pattern.compile("^[\\s\\p{P}&&[^#%]]+|[\\s\\p{P}&&[^%]]+$");

    private Words() {}

    /** @param onsets where each token begins, and then where the last ends */
    static List<TranscriptWord> of(
            List<Integer> tokens, List<Integer> onsets, Excerpt excerpt, WhisperVocabulary vocabulary) {
        List<Utterances.Pause> pauses = Utterances.of(excerpt).pauses();
        List<TranscriptWord> words = new ArrayList<>();
        for (int from = 0, to = 1; from < tokens.size(); from = to++) {
            while (to < tokens.size() && !beginsWord(tokens, to, vocabulary)) {
                to++;
            }
            String text = OUTER_MARKS
                    .matcher(vocabulary.decode(tokens.subList(from, to)))
                    .replaceAll("");
            int start = onsets.get(from);
            int end = onsets.get(to);
            // The path has to give a pause to some token, but it is part of no word.
            for (Utterances.Pause pause : pauses) {
                if (pause.start() < end && pause.end() > start) {
                    if (pause.start() - start > end - pause.end()) {
                        end = Math.max(start, pause.start());
                    } else {
                        start = Math.min(end, pause.end());
                    }
                }
            }
            if (!text.isEmpty()) {
                words.add(TranscriptWord.newBuilder()
                        .setText(text)
                        .setStartS(seconds(start, excerpt))
                        .setEndS(seconds(end, excerpt))
                        .build());
            }
        }
        return words;
    }

    /** In a script without spaces, every token that starts a character starts a word. */
    private static boolean beginsWord(List<Integer> tokens, int index, WhisperVocabulary vocabulary) {
        String onward = vocabulary.decode(tokens.subList(index, Math.min(tokens.size(), index + 3)));
        return vocabulary.beginsCharacter(tokens.get(index))
                && (onward.startsWith(" ") || UNSPACED.matcher(onward).matches());
    }

    private static double seconds(int position, Excerpt excerpt) {
        return (double) Math.clamp(
                        excerpt.start() + (long) position * WhisperModel.SAMPLES_PER_POSITION, 0, excerpt.end())
                / Excerpt.SAMPLE_RATE_HZ;
    }
}
