package dev.segue.transcriber.backend.whisper;

import com.google.common.primitives.Ints;
import dev.segue.transcriber.backend.whisper.Acoustics.Decoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes the likeliest token at each step, for one encoded window. */
record GreedySearch(WhisperConfig config, WhisperVocabulary vocabulary) {
    /**
     * Brisk English takes 5 tokens a second, and scripts that are spelled byte by byte take up to 20. Only a loop
     * reaches this.
     */
    private static final double MAX_TOKENS_PER_POSITION = 25 / 50.0;

    private static final int SPARE_TOKENS = 16;
    private static final int HASTY_TOKENS = 8;

    /** A hasty search goes on while its words are this likely, all together. A misheard murmur seldom is. */
    private static final double MIN_HASTY_LIKELIHOOD = 0.3;

    /** The start token, the language, the task and the choice of times. */
    private static final int OPENING_TOKENS = 4;

    /**
     * Searches to the end of the text.
     *
     * @param audioPositions the length of the audio without its padding
     */
    Hypothesis run(Decoder decoder, Hints hints, int audioPositions) {
        // The step after the start token tells both the language and whether there is speech, unswayed by any prompt.
        float[] logits = decoder.feed(vocabulary.startOfTranscript);
        double noSpeechProb = Math.exp(LogitMath.logProbability(logits, vocabulary.noSpeech));
        String language = hints.language().isPresent()
                ? hints.language().get()
                : new Languages(vocabulary).detect(logits, hints.soFar());
        Drafted text = new Drafted(decoder, opening(decoder, hints, language), hints.draft());
        logits = text.first();

        TokenRules rules = new TokenRules(vocabulary, hints.timestamps(), audioPositions);
        int budget = Math.min(
                config.textPositions() - OPENING_TOKENS - hints.prompt().size() - 1,
                hints.hasty() ? HASTY_TOKENS : SPARE_TOKENS + (int) (MAX_TOKENS_PER_POSITION * audioPositions));
        List<Integer> written = new ArrayList<>();
        double sumLogprob = 0;
        double wordsLogprob = 0;
        double openWordLogprob = 0;
        double lastWordLogprob = 0;
        double sentenceEnd = 0;
        for (int steps = 1; ; steps++) {
            rules.apply(logits, written);
            int token = LogitMath.best(logits, 0, logits.length);
            double total = LogitMath.logSumExp(logits, 0, logits.length);
            double logprob = logits[token] - total;
            sumLogprob += logprob;
            openWordLogprob = beginsWord(token) ? 0 : openWordLogprob;
            if (vocabulary.spells(token)) {
                wordsLogprob += logprob;
                openWordLogprob += logprob;
                lastWordLogprob = openWordLogprob;
            }
            if (!written.isEmpty() && vocabulary.spells(written.getLast())) {
                sentenceEnd = closingShare(logits, total);
            }
            boolean ended = token == vocabulary.endOfText;
            if (!ended) {
                written.add(token);
            }
            if (hints.hasty() && wordsLogprob < Math.log(MIN_HASTY_LIKELIHOOD)) {
                return new Hypothesis(
                        List.copyOf(written),
                        true,
                        language,
                        sumLogprob / steps,
                        noSpeechProb,
                        Optional.of(Hypothesis.Ending.IN_DOUBT),
                        List.of());
            }
            if (ended || steps >= budget) {
                // Whisper leaves some languages without punctuation, so only in English does the lack of it tell.
                return new Hypothesis(
                        List.copyOf(written),
                        ended || hints.hasty(),
                        language,
                        sumLogprob / steps,
                        noSpeechProb,
                        ended && language.equals(Hints.ENGLISH)
                                ? Optional.of(new Hypothesis.Ending(Math.exp(lastWordLogprob), sentenceEnd))
                                : Optional.empty(),
                        List.of());
            }
            logits = text.feed(token);
        }
    }

    private double closingShare(float[] logits, double total) {
        return Stream.of(".", "?", "!")
                .flatMapToInt(mark -> Arrays.stream(vocabulary.encode(mark)))
                .mapToDouble(mark -> Math.exp(logits[mark] - total))
                .sum();
    }

    private boolean beginsWord(int token) {
        return vocabulary.isText(token) && vocabulary.decode(List.of(token)).startsWith(" ");
    }

    /** The tokens that are still to come before the transcript's first. */
    private int[] opening(Decoder decoder, Hints hints, String language) {
        IntStream.Builder opening = IntStream.builder();
        if (!hints.prompt().isEmpty()) {
            decoder.rewind();
            opening.add(vocabulary.startOfPrompt);
            hints.prompt().forEach(opening::add);
            opening.add(vocabulary.startOfTranscript);
        }
        if (config.multilingual()) {
            opening.add(vocabulary.languageToken(language))
                    .add(hints.translate() ? vocabulary.translate : vocabulary.transcribe);
        }
        if (!hints.timestamps()) {
            opening.add(vocabulary.noTimestamps);
        }
        int[] tokens = opening.build().toArray();
        if (tokens.length > 0) {
            return tokens;
        }
        // An English-only model that writes times has no other opening.
        decoder.rewind();
        return new int[] {vocabulary.startOfTranscript};
    }

    /** Reads the text again, without times or a prompt, and finds where the model listens for each token. */
    Hypothesis time(Hypothesis written, Decoder decoder, Hints hints, int audioPositions) {
        int[] text = written.tokens().stream()
                .filter(vocabulary::isText)
                .mapToInt(Integer::intValue)
                .toArray();
        decoder.rewind();
        decoder.feed(vocabulary.startOfTranscript);
        if (config.multilingual()) {
            decoder.feed(
                    vocabulary.languageToken(written.language()),
                    hints.translate() ? vocabulary.translate : vocabulary.transcribe);
        }
        int[] read = Ints.concat(new int[] {vocabulary.noTimestamps}, text);
        return written.timed(Alignment.onsets(decoder.attend(read, audioPositions), read.length, audioPositions));
    }
}
