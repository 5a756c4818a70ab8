package dev.segue.gateway.turn;

import dev.segue.gateway.pacing.Playback;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * How an edge wants a request run, beside what the caller asked for.
 *
 * @param mayQueue whether the request may wait for a slot, or is refused as full unless each stage has one free
 * @param goal how far the request is to go
 * @param timestamps whether to time each sentence of a {@code transcribe} request, which is slower
 * @param draft what a {@code transcribe} request's recording is likely to begin with, which only saves time
 * @param traceparent the caller's W3C trace context, unchecked; empty if it sent none
 * @param origin the live session that it is for, if any
 * @param used settled once it is known whether the result is wanted, which for work ahead may be after its end
 */
public record TurnOptions(
        Playback playback,
        boolean mayQueue,
        Goal goal,
        boolean timestamps,
        String draft,
        String traceparent,
        @Nullable Origin origin,
        CompletionStage<Boolean> used) {
    public enum Goal {
        REPLY,
        /** Stop once a recording's first few words are known, or have proved hard to tell. */
        GLANCE,
        /** Stop once the conversation is in the stages' caches. */
        PREFILL,
        /** Stop once the filters before the thinker have rewritten it. */
        SCREEN
    }

    /** A live session's id, and the number of the reply that the request leads to or is, from 1. */
    public record Origin(String session, int turn) {}

    /** For a reply that is passed on as it comes. */
    public static final TurnOptions STREAMED = plain(Playback.LIVE, Goal.REPLY);

    /** For a reply that is passed on whole. */
    public static final TurnOptions WHOLE = plain(Playback.LATER, Goal.REPLY);

    /** For a look at speech that is still going on. */
    public static final TurnOptions GLANCING = plain(Playback.LIVE, Goal.GLANCE);

    /** For warming the stages' caches with the start of a request that may follow. */
    public static final TurnOptions WARM_UP = plain(Playback.BACKGROUND, Goal.PREFILL);

    /** For learning what a session's history may keep. {@link ReplyStream#screened} has the result. */
    public static final TurnOptions SCREENING = plain(Playback.BACKGROUND, Goal.SCREEN);

    private static TurnOptions plain(Playback playback, Goal goal) {
        return new TurnOptions(
                playback, goal != Goal.PREFILL, goal, false, "", "", null, CompletableFuture.completedStage(true));
    }

    public TurnOptions withDraft(String words) {
        return new TurnOptions(playback, mayQueue, goal, timestamps, words, traceparent, origin, used);
    }

    public TurnOptions withTimestamps() {
        return new TurnOptions(playback, mayQueue, goal, true, draft, traceparent, origin, used);
    }

    /** For work on a guess. It takes no place in a queue. */
    public TurnOptions ahead(CompletionStage<Boolean> provesRight) {
        return new TurnOptions(playback, false, goal, timestamps, draft, traceparent, origin, provesRight);
    }

    public TurnOptions from(Origin session) {
        return new TurnOptions(playback, mayQueue, goal, timestamps, draft, traceparent, session, used);
    }

    public TurnOptions inTrace(@Nullable String header) {
        return new TurnOptions(playback, mayQueue, goal, timestamps, draft, header == null ? "" : header, origin, used);
    }
}
