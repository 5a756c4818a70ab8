package dev.segue.gateway.floor;

/** What the {@link Floor} wants done. A turn runs from {@link Begin} to {@link Dismiss}, or through {@link Announce} to {@link Finish}. */
public sealed interface Move {
    /** A voice has begun. If it is {@code overReply}, it may be a murmur, and the client is not told yet. */
    record Begin(long startMs, boolean overReply) implements Move {}

    /** It is a turn: tell the client, and stop the reply. */
    record Announce() implements Move {}

    /** It was no turn: forget it. */
    record Dismiss() implements Move {}

    /** It is not yet known to be a turn. Answer with a {@link Cue.Glimpse}. */
    record Peek(long upToMs) implements Move {}

    /** The speaker is still talking. Answer with a {@link Cue.Skimmed}. */
    record Skim(long upToMs) implements Move {}

    /** The speaker may have finished. Answer with {@link Cue.Words}. */
    record Pause(long upToMs) implements Move {}

    /** Answer with a {@link Cue.Verdict} on that pause. */
    record Judge(long upToMs) implements Move {}

    /** The turn is likely to end with these words: start on the reply. */
    record Expect(String words) implements Move {}

    /** It did not end with those words: drop their reply. */
    record Retract() implements Move {}

    /** The turn is likely to begin with these words: have the thinker read them. */
    record Read(String words) implements Move {}

    /** The speaker goes on. If it {@code settles}, the words before the pause are final, and need not be heard again. */
    record Resume(boolean settles) implements Move {}

    /** There has been no pause for long: settle the words up to the quietest moment between these. */
    record Split(long fromMs, long toMs) implements Move {}

    record Finish(long speechEndMs, long audioEndMs) implements Move {}

    /** Nobody has spoken for the idle timeout. */
    record Idle(long fromMs, long toMs) implements Move {}
}
