package dev.segue.transcriber.backend.whisper;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.models.ModelException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Whisper's byte-level tokens. The ids run through text, {@link #endOfText}, {@link #startOfTranscript}, the languages,
 * the other controls, and from {@link #firstTimestamp} the times in steps of 20 ms.
 */
final class WhisperVocabulary {
    /** GPT-2's split into words. Merging is quadratic in a word's length, so a longer one than any real is cut. */
    private static final Pattern WORD = Pattern.compile(
            "'(?:[stmd]|re|ve|ll)| ?\\p{L}{1,40}| ?\\p{N}{1,40}| ?[^\\s\\p{L}\\p{N}]{1,40}|\\s{1,40}(?!\\S)|\\s",
            Pattern.UNICODE_CHARACTER_CLASS);

    private static final Pattern MARKS = Pattern.compile("[\\p{P}\\s]+");

    final int endOfText;
    final int startOfTranscript;
    final int transcribe;
    final int translate;
    final int startOfPrompt;
    final int noSpeech;
    final int noTimestamps;
    final int firstTimestamp;

    private final List<String> pieces;
    private final int[] suppressed;
    private final Map<String, Integer> textIds;
    private final List<String> languages;

    /** Each piece holds its bytes as Latin-1 characters. */
    WhisperVocabulary(List<String> pieces, BitSet suppressed) {
        this.pieces = pieces;
        this.suppressed = suppressed.stream().toArray();
        startOfTranscript = control("<|startoftranscript|>");
        endOfText = startOfTranscript - 1;
        transcribe = control("<|transcribe|>");
        translate = control("<|translate|>");
        startOfPrompt = control("<|startofprev|>");
        noTimestamps = control("<|notimestamps|>");
        noSpeech = noTimestamps - 1; // Checkpoints differ on its name.
        firstTimestamp = noTimestamps + 1;
        languages = pieces.subList(startOfTranscript + 1, translate).stream()
                .map(name -> name.replace("<|", "").replace("|>", ""))
                .toList();
        textIds = HashMap.newHashMap(endOfText);
        for (int id = 0; id < endOfText; id++) {
            textIds.put(pieces.get(id), id);
        }
    }

    /** Whisper's codes, in the order of their tokens. */
    List<String> languages() {
        return languages;
    }

    int languageToken(String code) {
        return startOfTranscript + 1 + languages.indexOf(code);
    }

    boolean isText(int token) {
        return token < endOfText;
    }

    /** Whether it is part of a word: text, but neither space nor punctuation. */
    boolean spells(int token) {
        return isText(token) && !MARKS.matcher(decode(List.of(token))).matches();
    }

    boolean isTimestamp(int token) {
        return token >= firstTimestamp;
    }

    /** Rules out the tokens that the checkpoint says are never part of a transcript. */
    void suppress(float[] logits) {
        for (int token : suppressed) {
            logits[token] = Float.NEGATIVE_INFINITY;
        }
    }

    /** The text that the tokens spell, without controls, times or broken characters. */
    String decode(List<Integer> tokens) {
        String bytes = tokens.stream().filter(this::isText).map(pieces::get).collect(Collectors.joining());
        return new String(bytes.getBytes(ISO_8859_1), UTF_8).replace("\uFFFD", "");
    }

    /** Whether the token's first byte begins a character. */
    boolean beginsCharacter(int token) {
        return (pieces.get(token).charAt(0) & 0xC0) != 0x80;
    }

    /** Tokenises plain text: the name of a control token in it is only characters. */
    int[] encode(String text) {
        return WORD.matcher(text)
                .results()
                .map(MatchResult::group)
                .flatMapToInt(word -> merge(new String(word.getBytes(UTF_8), ISO_8859_1)))
                .toArray();
    }

    /** Byte-pair encoding. Ids were given out in the order of the merges, so the lowest is the one to make first. */
    private IntStream merge(String bytes) {
        List<String> parts = new ArrayList<>();
        bytes.chars().forEach(value -> parts.add(Character.toString(value)));
        while (true) {
            int best = -1;
            int bestId = endOfText;
            for (int i = 0; i + 1 < parts.size(); i++) {
                int id = textIds.getOrDefault(parts.get(i) + parts.get(i + 1), endOfText);
                if (id < bestId) {
                    best = i;
                    bestId = id;
                }
            }
            if (best < 0) {
                return parts.stream()
                        .mapToInt(part -> textIds.getOrDefault(part, endOfText))
                        .filter(this::isText);
            }
            parts.set(best, pieces.get(bestId));
            parts.remove(best + 1);
        }
    }

    private int control(String name) {
        int id = pieces.lastIndexOf(name);
        if (id < 0) {
            throw ModelException.invalid("The checkpoint's tokenizer has no " + name
                    + " token. Copy tokenizer.json from the Whisper model that it was tuned from.");
        }
        return id;
    }
}
