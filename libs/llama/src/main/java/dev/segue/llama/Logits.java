package dev.segue.llama;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import java.lang.foreign.MemorySegment;

/** A score for each token, read and changed where the step left it. */
public record Logits(MemorySegment values) {
    public int size() {
        return (int) (values.byteSize() / Float.BYTES);
    }

    public float get(int token) {
        return values.getAtIndex(JAVA_FLOAT, token);
    }

    public void set(int token, float logit) {
        values.setAtIndex(JAVA_FLOAT, token, logit);
    }

    public void forbid(int token) {
        set(token, Float.NEGATIVE_INFINITY);
    }

    /** The likeliest token, and the first of them if several are; -1 if every token is forbidden. */
    public int best() {
        int best = -1;
        float highest = Float.NEGATIVE_INFINITY;
        for (int token = 0, size = size(); token < size; token++) {
            float logit = get(token);
            if (logit > highest) {
                highest = logit;
                best = token;
            }
        }
        return best;
    }
}
