package dev.segue.transcriber.backend.whisper;

import com.google.common.primitives.Ints;
import dev.segue.transcriber.backend.whisper.Acoustics.Decoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Writes the likeliest token at each step, for one encoded window. */
record GreedySearch(WhisperConfig config, WhisperVocabulary vocabulary) {
    /**
     * Brisk English takes 5 tokens a second, and scripts that are spelled byte by byte take up to 20. Only a loop
     * reaches this.
     */
    private static final double MAX_TOKENS_PER_POSITION = 25 / 50.0;

    private static final int SPARE_TOKENS = 16;
    private static final int HASTY_TOKENS = 8;

    /** The start token, the language, the task and the choice of times. */
    private static final int OPENING_TOKENS = 4;

    /**
     * Searches to the end of the text.
     *
     * @param audioPositions the length of the audio without its padding
     * @param stopAtRepeat whether to give up at the first repetition, which may also be the speaker's own
     */
    Hypothesis run(Decoder decoder, Hints hints, int audioPositions, boolean stopAtRepeat) {
        // The step after the start token tells both the language and whether there is speech, unswayed by any prompt.
        float[] logits = decoder.feed(vocabulary.startOfTranscript);
        double noSpeechProb = Math.exp(LogitMath.logProbability(logits, vocabulary.noSpeech));
        String language = hints.language().isPresent()
                ? hints.language().get()
                : new Languages(vocabulary).detect(logits, hints.soFar());
        logits = open(decoder, hints, language, logits);

        TokenRules rules = new TokenRules(vocabulary, hints.timestamps(), audioPositions);
        int budget = Math.min(
                config.textPositions() - OPENING_TOKENS - hints.prompt().size() - 1,
                hints.hasty() ? HASTY_TOKENS : SPARE_TOKENS + (int) (MAX_TOKENS_PER_POSITION * audioPositions));
        List<Integer> written = new ArrayList<>();
        double sumLogprob = 0;
        for (int steps = 1; ; steps++) {
            rules.apply(logits, written);
            int token = LogitMath.best(logits, 0, logits.length);
            sumLogprob += LogitMath.logProbability(logits, token);
            boolean complete = token == vocabulary.endOfText;
            if (!complete) {
                written.add(token);
            }
            if (complete || steps >= budget || (stopAtRepeat && repeats(written))) {
                return new Hypothesis(List.copyOf(written), complete, language, sumLogprob / steps, noSpeechProb);
            }
            logits = decoder.feed(token);
        }
    }

    /** Feeds the rest of the opening, and returns the logits for the transcript's first token. */
    private float[] open(Decoder decoder, Hints hints, String language, float[] afterStart) {
        IntStream.Builder opening = IntStream.builder();
        if (!hints.prompt().isEmpty()) {
            decoder.rewind();
            // Alone, since the first token's huge activations would coarsen the int8 scale of any fed with it.
            decoder.feed(vocabulary.startOfPrompt);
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
        return tokens.length == 0 ? afterStart : decoder.feed(tokens);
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

    private boolean repeats(List<Integer> written) {
        return Repetition.surplus(written.stream().filter(vocabulary::isText).toList()) > 0;
    }
}
