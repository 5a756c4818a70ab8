package dev.segue.operations.memory;

import dev.segue.proto.SegueException;

/**
 * How much of anything scarce a named key may hold. It must leave free half as much as it had already, so one key alone
 * stops at about two thirds, and a flood on it never gets another refused. Its first piece needs only to fit.
 */
public final class FairShare {
    private FairShare() {}

    /** An empty key is the operator's, who may take everything. */
    public static boolean allows(String key, long heldBefore, long freeAfter) {
        return key.isEmpty() || heldBefore <= 2 * Math.max(0, freeAfter);
    }

    public static SegueException refusal(String key, String what) {
        return SegueException.full(
                "fair_share",
                "The key %s holds its share of %s, and the rest is kept for other keys. Try again shortly."
                        .formatted(key, what));
    }
}
