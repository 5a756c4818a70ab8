package dev.segue.transcriber.backend.whisper;

import dev.segue.transcriber.backend.whisper.Acoustics.Decoder;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Tells what is being spoken from the logits that follow the start token. */
record Languages(WhisperVocabulary vocabulary) {
    /**
     * How many times likelier than the language so far another must be. An accent or a short phrase often makes another the
     * likeliest, but seldom by this much. Its own share says less, because related languages split that between them.
     */
    private static final double SURE = 10;

    /** A glance is less sure of itself, and a false alarm costs only time. */
    private static final double SUSPECT = 3;

    /** Two seconds. Less is too little to tell a language by. */
    private static final int MIN_PART = 100;

    /** The likeliest; but a recording keeps the language that it has had {@code soFar} unless another is sure. */
    String detect(float[] logits, Optional<String> soFar) {
        return detect(logits, soFar, SURE);
    }

    private String detect(float[] logits, Optional<String> soFar, double odds) {
        int first = vocabulary.startOfTranscript + 1;
        int end = first + vocabulary.languages().size();
        int best = LogitMath.best(logits, first, end);
        return soFar.filter(kept ->
                        logits[best] - logits[first + vocabulary.languages().indexOf(kept)] < Math.log(odds))
                .orElse(vocabulary.languages().get(best - first));
    }

    /**
     * The position of the pause at which the language first changes. Whisper writes a window in one language, and drops or
     * translates the rest. Each part costs one step of the decoder, and no second encoding.
     */
    OptionalInt change(Decoder decoder, Utterances utterances, Optional<String> soFar) {
        List<Integer> bounds = utterances.parts(MIN_PART);
        Optional<String> opening = Optional.empty();
        for (int part = 0; bounds.size() > 2 && part + 1 < bounds.size(); part++) {
            float[] logits = decoder.glance(vocabulary.startOfTranscript, bounds.get(part), bounds.get(part + 1));
            String language = detect(logits, opening.or(() -> soFar), SUSPECT);
            if (opening.isPresent() && !opening.get().equals(language)) {
                return OptionalInt.of(bounds.get(part));
            }
            opening = Optional.of(language);
        }
        return OptionalInt.empty();
    }
}
