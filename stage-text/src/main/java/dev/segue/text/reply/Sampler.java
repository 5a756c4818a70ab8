package dev.segue.text.reply;

import dev.segue.llama.Logits;
import dev.segue.proto.SegueException;
import dev.segue.v1.Sampling;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Chooses one reply's tokens, with llama.cpp's order of samplers: penalties, top_k, top_p, min_p, temperature.
 *
 * <p>Each filter keeps the tokens above some logit, so together they are one floor. One pass finds the few tokens
 * near the best, and the rest are never looked at again.
 */
final class Sampler {
    /** A token this far below the best, at temperature 1, has less than one chance in a billion. */
    private static final float NEGLIGIBLE_NATS = 21;

    private final Sampling settings;
    private final float temperature;
    private final float topP;
    private final float minP;
    private final float repetitionPenalty;
    private final long seed;

    /** How often the reply has had each token. Penalties do not look at the prompt. */
    private final Map<Integer, Integer> counts = new HashMap<>();

    private SplittableRandom random;
    private int length;

    Sampler(Sampling settings) {
        this.settings = settings;
        temperature = within("temperature", settings.hasTemperature() ? settings.getTemperature() : 0.7f, 0, 2);
        topP = within("top_p", settings.hasTopP() ? settings.getTopP() : 1, 0, 1);
        minP = within("min_p", settings.hasMinP() ? settings.getMinP() : 0.05f, 0, 1);
        repetitionPenalty = within(
                "repetition_penalty", settings.hasRepetitionPenalty() ? settings.getRepetitionPenalty() : 1, 1e-6f, 2);
        within("presence_penalty", settings.getPresencePenalty(), -2, 2);
        within("frequency_penalty", settings.getFrequencyPenalty(), -2, 2);
        long given = settings.hasSeed()
                ? settings.getSeed()
                : ThreadLocalRandom.current().nextLong();
        seed = new SplittableRandom(given).nextLong();
        random = new SplittableRandom(seed);
    }

    /** Notes the reply's next token. Chance depends only on the seed and the position, so a reply can be resumed. */
    void record(int token) {
        counts.merge(token, 1, Integer::sum);
        random = new SplittableRandom(seed + ++length);
    }

    /** Once for each step, before {@link #choose}. */
    void penalize(Logits logits) {
        if (repetitionPenalty == 1 && settings.getPresencePenalty() == 0 && settings.getFrequencyPenalty() == 0) {
            return;
        }
        counts.forEach((token, count) -> {
            float logit = logits.get(token);
            float scaled = logit > 0 ? logit / repetitionPenalty : logit * repetitionPenalty;
            logits.set(token, scaled - settings.getPresencePenalty() - count * settings.getFrequencyPenalty());
        });
    }

    /** How far below the best logit a token can be and still bear on the choice. */
    float reach() {
        if (temperature == 0 || settings.getTopK() == 1) {
            return 0;
        }
        return minP > 0 && topP == 1 ? (float) -Math.log(minP) : NEGLIGIBLE_NATS * Math.max(1, temperature);
    }

    /** Returns -1 if every token is forbidden. */
    int choose(Logits logits) {
        Candidates near = Candidates.of(logits, reach());
        if (near.best() < 0 || reach() == 0) {
            return near.best();
        }
        if (settings.getTopK() > 0 && near.size() > settings.getTopK()) {
            near.keepFrom(topKFloor(near, settings.getTopK()));
        }
        if (topP < 1) {
            near.keepFrom(topPFloor(near));
        }
        near.keepFrom(near.top() + (float) Math.log(minP));
        double remaining = random.nextDouble() * mass(near, temperature);
        for (int index = 0; index < near.size(); index++) {
            remaining -= Math.exp((near.logit(index) - near.top()) / temperature);
            if (remaining < 0) {
                return near.token(index);
            }
        }
        return near.best();
    }

    private static float topKFloor(Candidates near, int k) {
        PriorityQueue<Float> highest = new PriorityQueue<>();
        for (int index = 0; index < near.size(); index++) {
            if (highest.size() < k) {
                highest.add(near.logit(index));
            } else if (near.logit(index) > highest.element()) {
                highest.remove();
                highest.add(near.logit(index));
            }
        }
        return highest.element();
    }

    private float topPFloor(Candidates near) {
        double total = mass(near, 1);
        // All the tokens below this weigh less than 1 - top_p together, and those below min_p's floor go anyway.
        double leastWeight = Math.max(minP, (1 - topP) * total / near.size());
        float cutoff = near.top() + Math.min(0, (float) Math.log(leastWeight));
        float[] rising = near.sortedFrom(cutoff);
        double kept = 0;
        for (int i = rising.length - 1; i >= 0; i--) {
            kept += Math.exp(rising[i] - near.top());
            if (kept >= topP * total) {
                return rising[i];
            }
        }
        return cutoff;
    }

    private static double mass(Candidates near, float temperature) {
        double mass = 0;
        for (int index = 0; index < near.size(); index++) {
            mass += Math.exp((near.logit(index) - near.top()) / temperature);
        }
        return mass;
    }

    private static float within(String name, float value, float low, float high) {
        if (Float.isNaN(value) || value < low || value > high) {
            throw SegueException.invalid(name, "%s must be from %s to %s, not %s.".formatted(name, low, high, value));
        }
        return value;
    }
}
