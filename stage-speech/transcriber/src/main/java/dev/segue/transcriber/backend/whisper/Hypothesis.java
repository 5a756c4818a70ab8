package dev.segue.transcriber.backend.whisper;

import java.util.List;
import java.util.Optional;

/**
 * What one pass over one window wrote.
 *
 * @param tokens text and times, without the end token
 * @param complete whether the model ended it; if not, it looped or ran out of room
 * @param ending empty unless the model ended it in a language that it always punctuates, or a hasty search met a doubtful word
 * @param onsets the position at which each token of text begins, and then the last one ends; empty unless it was asked for
 */
record Hypothesis(
        List<Integer> tokens,
        boolean complete,
        String language,
        double avgLogprob,
        double noSpeechProb,
        Optional<Ending> ending,
        List<Integer> onsets)
        implements Heard {
    /** How likely the last word was, and a full stop or the like after it. */
    record Ending(double lastWordProb, double sentenceEndProb) {
        static final Ending IN_DOUBT = new Ending(0, 0);
    }

    /** OpenAI's bound, under which a transcript is more often wrong than right. */
    private static final double MIN_AVG_LOGPROB = -1;

    /** OpenAI's bound for a window without speech. */
    private static final double NO_SPEECH = 0.6;

    Hypothesis(List<Integer> tokens, boolean complete, String language, double avgLogprob, double noSpeechProb) {
        this(tokens, complete, language, avgLogprob, noSpeechProb, Optional.empty(), List.of());
    }

    Hypothesis timed(List<Integer> found) {
        return new Hypothesis(tokens, complete, language, avgLogprob, noSpeechProb, ending, found);
    }

    boolean confident() {
        return complete && avgLogprob >= MIN_AVG_LOGPROB;
    }

    boolean silent() {
        return noSpeechProb > NO_SPEECH;
    }

    /** Whether the words are invented. Where no voice was {@code heard}, either sign of that is enough. */
    boolean invented(boolean heard) {
        return heard ? silent() && !confident() : silent() || !confident();
    }
}
