package dev.segue.transcriber.backend.whisper;

import static dev.segue.transcriber.backend.whisper.LogitMath.forbid;

import java.util.List;

/**
 * Which tokens may come next. With timestamps, a transcript is a series of {@code START text END} whose times never go
 * back.
 *
 * @param audioPositions the length of the audio without its padding, which no time may pass
 */
record TokenRules(WhisperVocabulary vocabulary, boolean timestamps, int audioPositions) {
    /** Speech starts within a second of an excerpt's start. Left free, Whisper is apt to skip its first sentence. */
    private static final int LATEST_FIRST_START = 50;

    /** The last half second of an excerpt is mostly its margin. */
    private static final int TRAILING_QUIET = 25;

    /** Sets the logits of all other tokens to minus infinity. */
    void apply(float[] logits, List<Integer> written) {
        vocabulary.suppress(logits);
        forbid(logits, vocabulary.startOfTranscript, timestamps ? vocabulary.firstTimestamp : logits.length);
        if (timestamps) {
            applyToTimes(logits, written);
        } else if (written.isEmpty()) {
            // Whether there is speech at all is judged from the no-speech token, which is better calibrated.
            logits[vocabulary.endOfText] = Float.NEGATIVE_INFINITY;
        }
    }

    private void applyToTimes(float[] logits, List<Integer> written) {
        int zero = vocabulary.firstTimestamp;
        forbid(logits, zero + audioPositions + 1, logits.length);
        if (written.isEmpty()) {
            forbid(logits, 0, zero);
            forbid(logits, zero + LATEST_FIRST_START + 1, logits.length);
            return;
        }
        int last = written.getLast();
        if (vocabulary.isTimestamp(last)) {
            boolean isStart = written.size() == 1 || vocabulary.isTimestamp(written.get(written.size() - 2));
            if (isStart) {
                // Whisper would leave a last sentence to the next window, but its times are too rough to cut at.
                boolean speechRemains = last - zero < audioPositions - TRAILING_QUIET;
                forbid(logits, speechRemains ? vocabulary.endOfText : zero, logits.length);
                return;
            }
            forbid(logits, 0, vocabulary.endOfText);
            forbid(logits, zero, last);
        } else {
            int start = written.reversed().stream()
                    .filter(vocabulary::isTimestamp)
                    .findFirst()
                    .orElse(zero);
            forbid(logits, zero, start + 1);
        }
        // Neighbouring times share their probability, so together they are weighed against the best other token.
        if (LogitMath.logSumExp(logits, zero, logits.length) > logits[LogitMath.best(logits, 0, zero)]) {
            forbid(logits, 0, zero);
        }
    }
}
