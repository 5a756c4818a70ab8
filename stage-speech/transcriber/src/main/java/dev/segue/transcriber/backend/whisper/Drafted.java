package dev.segue.transcriber.backend.whisper;

import com.google.common.primitives.Ints;
import dev.segue.transcriber.backend.whisper.Acoustics.Decoder;
import java.util.List;

/**
 * A decoder that has read a draft of its text in one step, which takes little longer than one token does. Tokens that follow
 * the draft need no step of their own. It never chooses a token, so a wrong draft costs only that time.
 */
final class Drafted {
    private final Decoder decoder;
    private final List<Integer> draft;
    private final List<float[]> logits;
    private int followed;
    private boolean departed;

    Drafted(Decoder decoder, int[] opening, List<Integer> draft) {
        this.decoder = decoder;
        this.draft = draft;
        logits = decoder.feedForEach(Ints.concat(opening, Ints.toArray(draft)), draft.size() + 1);
    }

    /** The logits after the opening. */
    float[] first() {
        return logits.getFirst();
    }

    /** As {@link Decoder#feed}. */
    float[] feed(int token) {
        if (!departed) {
            if (followed < draft.size() && draft.get(followed) == token) {
                return logits.get(++followed);
            }
            departed = true;
            decoder.forget(draft.size() - followed);
        }
        return decoder.feed(token);
    }
}
