package dev.segue.transcriber.backend.whisper;

import dev.segue.proto.SegueException;
import dev.segue.v1.TranscribeStart;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * What a request says about its recording, checked against the model.
 *
 * @param language Whisper's code for it, or empty to detect it
 * @param soFar the language that was detected last
 * @param prompt the tokens of the text that precedes each window
 * @param draft the tokens that the first window is likely to begin with
 * @param hasty whether the first few words will do, up to the first that is doubtful
 */
record Hints(
        Optional<String> language,
        Optional<String> soFar,
        List<Integer> prompt,
        List<Integer> draft,
        boolean timestamps,
        boolean hasty,
        boolean translate,
        boolean wordTimes) {
    static final String ENGLISH = "en";

    /** Where Whisper's code is not the one that callers use. */
    private static final Map<String, String> WHISPER_CODES = Map.of("jv", "jw", "nb", "no", "iw", "he", "fil", "tl");

    /** More than enough to fill the prompt's tokens, and few enough to tokenise at once. */
    private static final int MAX_PROMPT_CHARS = 2000;

    /** Six seconds of brisk speech. Each token's logits take 200 kB. */
    private static final int MAX_DRAFT_TOKENS = 32;

    Hints(Optional<String> language, List<Integer> prompt, boolean timestamps) {
        this(language, Optional.empty(), prompt, List.of(), timestamps, false, false, false);
    }

    static Hints of(TranscribeStart start, WhisperConfig config, WhisperVocabulary vocabulary) {
        String language = start.getRecording().getLanguage().strip();
        if (start.getRecording().getTranslate() && !config.translates()) {
            throw SegueException.unsupported(
                    "translate",
                    "The transcriber's model was not trained to translate. Turbo, distilled and English-only models are not.");
        }
        return new Hints(
                language.isEmpty() && config.multilingual()
                        ? Optional.empty()
                        : Optional.of(language(language, config, vocabulary)),
                Optional.empty(),
                prompt(start.getRecording().getPrompt().strip(), config, vocabulary),
                draft(start.getDraft(), vocabulary),
                start.getTimestamps(),
                start.getHasty(),
                start.getRecording().getTranslate(),
                start.getRecording().getWordTimes());
    }

    /** The ISO 639-1 code for one of Whisper's. */
    static String isoCode(String whisperCode) {
        return whisperCode.equals("jw") ? "jv" : whisperCode;
    }

    Hints after(String detected) {
        return new Hints(language, Optional.of(detected), prompt, List.of(), timestamps, hasty, translate, wordTimes);
    }

    /** Takes a locale such as {@code en-US} too, since clients pass on what they have. */
    private static String language(String given, WhisperConfig config, WhisperVocabulary vocabulary) {
        String primary = given.split("[-_]", 2)[0].toLowerCase(Locale.ROOT);
        String code = given.isEmpty() ? ENGLISH : WHISPER_CODES.getOrDefault(primary, primary);
        if (!vocabulary.languages().contains(code)) {
            throw SegueException.invalid(
                    "language",
                    "The transcriber knows no language '%.40s'. Give an ISO 639-1 code such as en, or none to have it detected."
                            .formatted(given));
        }
        if (!config.multilingual() && !code.equals(ENGLISH)) {
            throw SegueException.unsupported(
                    "language", "The transcriber's model knows only English, and the language is '" + code + "'.");
        }
        return code;
    }

    private static List<Integer> draft(String text, WhisperVocabulary vocabulary) {
        return text.isEmpty()
                ? List.of()
                : Arrays.stream(vocabulary.encode(" " + text.substring(0, Math.min(text.length(), MAX_PROMPT_CHARS))))
                        .limit(MAX_DRAFT_TOKENS)
                        .boxed()
                        .toList();
    }

    /** As in OpenAI's API, only the end of a long prompt counts: Whisper leaves it half of its context. */
    private static List<Integer> prompt(String text, WhisperConfig config, WhisperVocabulary vocabulary) {
        if (text.isEmpty()) {
            return List.of();
        }
        int[] tokens = vocabulary.encode(" " + text.substring(Math.max(0, text.length() - MAX_PROMPT_CHARS)));
        int room = config.textPositions() / 2 - 1;
        return Arrays.stream(tokens, Math.max(0, tokens.length - room), tokens.length)
                .boxed()
                .toList();
    }
}
