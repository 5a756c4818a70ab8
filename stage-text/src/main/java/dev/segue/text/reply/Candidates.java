package dev.segue.text.reply;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.segue.llama.Logits;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** The tokens whose logits are near the best, in the order of their ids. Each thread reuses one. */
final class Candidates {
    /** Read at a time: small enough to stay in the first cache, and for the loop over it to be compiled at once. */
    private static final int CHUNK = 2048;

    private static final ThreadLocal<Candidates> OF_THREAD = ThreadLocal.withInitial(Candidates::new);

    private final float[] chunk = new float[CHUNK];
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
            MemorySegment.copy(all.values(), JAVA_FLOAT, (long) first * Float.BYTES, found.chunk, 0, count);
            found.scan(first, count, reach);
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

    /** Keeps what is near the best so far. Most chunks hold nothing that is. */
    private void scan(int first, int count, float reach) {
        float floor = top - reach;
        for (int at = nextFrom(0, count, floor); at < count; at = nextFrom(at + 1, count, floor)) {
            if (size == tokens.length) {
                tokens = Arrays.copyOf(tokens, 2 * size);
                logits = Arrays.copyOf(logits, 2 * size);
            }
            tokens[size] = first + at;
            logits[size++] = chunk[at];
            if (chunk[at] > top) {
                top = chunk[at];
                best = first + at;
                floor = top - reach;
            }
        }
    }

    private int nextFrom(int start, int end, float floor) {
        float[] values = chunk;
        for (int at = start; at < end; at++) {
            if (values[at] >= floor) {
                return at;
            }
        }
        return end;
    }
}
