package dev.segue.gateway.turn;

import dev.segue.gateway.pacing.Playback;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * How an edge wants a request run, beside what the caller asked for.
 *
 * @param mayQueue whether the request may wait for a slot, or is refused as full unless each stage has one free
 * @param prefillOnly whether to stop once the conversation is in the stages' caches, with no reply
 * @param timestamps whether to time each sentence of a {@code transcribe} request, which is slower
 * @param traceparent the caller's W3C trace context, unchecked; empty if it sent none
 * @param origin the live session that it is for, if any
 * @param used settled once it is known whether the result is wanted, which for work ahead may be after its end
 */
public record TurnOptions(
        Playback playback,
        boolean mayQueue,
        boolean prefillOnly,
        boolean timestamps,
        String traceparent,
        @Nullable Origin origin,
        CompletionStage<Boolean> used) {
    /** A live session's id, and the number of the reply that the request leads to or is, from 1. */
    public record Origin(String session, int turn) {}

    /** For a reply that is passed on as it comes. */
    public static final TurnOptions STREAMED = plain(Playback.LIVE, false);

    /** For a reply that is passed on whole. */
    public static final TurnOptions WHOLE = plain(Playback.LATER, false);

    /** For warming the stages' caches with the start of a request that may follow. */
    public static final TurnOptions WARM_UP = plain(Playback.BACKGROUND, true);

    private static TurnOptions plain(Playback playback, boolean warmUp) {
        return new TurnOptions(playback, !warmUp, warmUp, false, "", null, CompletableFuture.completedStage(true));
    }

    public TurnOptions withTimestamps() {
        return new TurnOptions(playback, mayQueue, prefillOnly, true, traceparent, origin, used);
    }

    /** For work on a guess. It takes no place in a queue. */
    public TurnOptions ahead(CompletionStage<Boolean> provesRight) {
        return new TurnOptions(playback, false, prefillOnly, timestamps, traceparent, origin, provesRight);
    }

    public TurnOptions from(Origin session) {
        return new TurnOptions(playback, mayQueue, prefillOnly, timestamps, traceparent, session, used);
    }

    public TurnOptions inTrace(@Nullable String header) {
        return new TurnOptions(playback, mayQueue, prefillOnly, timestamps, header == null ? "" : header, origin, used);
    }
}
