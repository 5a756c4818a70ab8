package dev.segue.text.batch;

import dev.segue.llama.Logits;
import java.util.OptionalInt;

/**
 * The owner of a sequence. The engine calls these one at a time, and none may wait. Once {@link Sequence#close} has returned,
 * none is called again.
 */
public interface Client {
    /** False while it is out of credit or its reader is behind. Call {@link Engine#wake} when that may have changed. */
    boolean wantsWork();

    /** When its next output is needed, on {@link System#nanoTime()}. */
    long dueNanos();

    /** Told of each step that it was in, and of the wait before it. */
    void spent(long queueNanos, long computeNanos);

    /** The whole prompt is in the pool. This call computed {@code computedCells} of it, and found the rest there. */
    void prefilled(int computedCells);

    /** Chooses the next token; empty if the reply has ended with it. */
    OptionalInt next(Logits logits);

    /** The sequence gets no more steps. */
    void failed(Throwable cause);
}
