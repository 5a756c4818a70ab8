package dev.segue.text.reply;

import dev.segue.llama.GrammarState;
import dev.segue.llama.Logits;
import dev.segue.llama.Vocabulary;
import dev.segue.proto.SegueException;
import dev.segue.v1.Sampling;
import org.jspecify.annotations.Nullable;

/** Chooses a reply's tokens by its sampler, within its grammar if it has one. */
final class TokenChoice {
    /** A grammar that forbids the favourite nearly always allows one of the few hundred tokens this close to it. */
    private static final float FIRST_BAND_NATS = 10;

    private final Sampler sampler;
    private final @Nullable GrammarState grammar;
    private final int[] endings;
    private final boolean ignoreEos;

    TokenChoice(Sampling sampling, Vocabulary vocabulary, @Nullable GrammarState grammar) {
        this.sampler = new Sampler(sampling);
        this.grammar = grammar;
        this.endings = vocabulary.endings();
        this.ignoreEos = sampling.getIgnoreEos();
    }

    /** Changes {@code logits}. */
    int next(Logits logits) {
        sampler.penalize(logits);
        if (ignoreEos) {
            for (int ending : endings) {
                logits.forbid(ending);
            }
        }
        int token = sampler.choose(logits);
        // Asking the grammar about one token takes microseconds; about all of them, longer than the step did.
        if (token >= 0 && grammar != null && !grammar.accept(token)) {
            token = nextWithin(grammar, logits, token);
        }
        if (token < 0) {
            throw SegueException.internal("The model has no token with which the reply can go on.", null);
        }
        sampler.record(token);
        return token;
    }

    /** Takes a token that was chosen earlier. Returns false if the grammar forbids it. */
    boolean replay(int token) {
        sampler.record(token);
        return grammar == null || grammar.accept(token);
    }

    private int nextWithin(GrammarState rules, Logits logits, int refused) {
        float checkedFrom = Float.POSITIVE_INFINITY;
        float band = FIRST_BAND_NATS;
        logits.forbid(refused);
        for (int best = logits.best(); best >= 0; best = logits.best()) {
            float top = logits.get(best);
            if (top - sampler.reach() < checkedFrom) {
                float low = top - (top < checkedFrom ? Math.max(band, sampler.reach()) : sampler.reach());
                rules.mask(logits, low, checkedFrom);
                checkedFrom = low;
                band *= 2;
                continue;
            }
            int token = sampler.choose(logits);
            if (rules.accept(token)) {
                return token;
            }
            logits.forbid(token);
        }
        // A grammar that is complete leaves nothing but the end, even to a reply that was to ignore it.
        return endings.length > 0 && rules.accept(endings[0]) ? endings[0] : -1;
    }
}
