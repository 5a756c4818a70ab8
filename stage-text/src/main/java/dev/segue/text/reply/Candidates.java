package dev.segue.text.reply;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.segue.llama.Logits;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** The tokens whose logits are near the best, in the order of their ids. Each thread reuses one. */
final class Candidates {
    /** Read at a time: few enough that most chunks hold nothing near the best. */
    private static final int CHUNK = 512;

    private static final ThreadLocal<Candidates> OF_THREAD = ThreadLocal.withInitial(Candidates::new);

    /** Floats, as their bits. */
    private final int[] chunk = new int[CHUNK];

    private int[] tokens = new int[CHUNK];
    private float[] logits = new float[CHUNK];
    private int size;
    private int best;
    private float top;

    private Candidates() {}

    /** Those within {@code reach} of the best, from one pass over the logits. Valid until this thread asks again. */
    static Candidates of(Logits all, float reach) {
        Candidates found = OF_THREAD.get();
        found.size = 0;
        found.best = -1;
        found.top = -Float.MAX_VALUE;
        for (int first = 0, size = all.size(); first < size; first += CHUNK) {
            int count = Math.min(CHUNK, size - first);
            MemorySegment.copy(all.values(), JAVA_INT, (long) first * Float.BYTES, found.chunk, 0, count);
            if (highestRank(found.chunk, count) >= rank(Float.floatToRawIntBits(found.top - reach))) {
                found.scan(first, count, reach);
            }
        }
        found.keepFrom(found.top - reach);
        return found;
    }

    int size() {
        return size;
    }

    int token(int index) {
        return tokens[index];
    }

    float logit(int index) {
        return logits[index];
    }

    /** The likeliest token, and the first of them if several are; -1 if every token is forbidden. */
    int best() {
        return best;
    }

    float top() {
        return top;
    }

    /** Drops those below {@code floor}. */
    void keepFrom(float floor) {
        int kept = 0;
        for (int index = 0; index < size; index++) {
            if (logits[index] >= floor) {
                tokens[kept] = tokens[index];
                logits[kept++] = logits[index];
            }
        }
        size = kept;
    }

    /** The logits from {@code floor} up, lowest first. */
    float[] sortedFrom(float floor) {
        float[] sorted = new float[size];
        int count = 0;
        for (int index = 0; index < size; index++) {
            if (logits[index] >= floor) {
                sorted[count++] = logits[index];
            }
        }
        Arrays.sort(sorted, 0, count);
        return Arrays.copyOf(sorted, count);
    }

    /** Keeps what is near the best so far. */
    private void scan(int first, int count, float reach) {
        for (int at = 0; at < count; at++) {
            float logit = Float.intBitsToFloat(chunk[at]);
            if (logit >= top - reach) {
                add(first + at, logit);
            }
        }
    }

    private void add(int token, float logit) {
        if (size == tokens.length) {
            tokens = Arrays.copyOf(tokens, 2 * size);
            logits = Arrays.copyOf(logits, 2 * size);
        }
        tokens[size] = token;
        logits[size++] = logit;
        if (logit > top) {
            top = logit;
            best = token;
        }
    }

    /** The compiler makes vector code of a maximum of integers. With floats this takes two to three times as long. */
    private static int highestRank(int[] floats, int count) {
        int highest = Integer.MIN_VALUE;
        for (int at = 0; at < count; at++) {
            highest = Math.max(highest, rank(floats[at]));
        }
        return highest;
    }

    /** An integer that sorts as the float with these bits does. */
    private static int rank(int bits) {
        return bits ^ ((bits >> 31) >>> 1);
    }
}
