package dev.segue.gateway.floor;

import dev.segue.v1.TurnDetection;
import java.util.Optional;
import java.util.OptionalDouble;

/** What the {@link Floor} is told. Times are places in the microphone's audio. */
public sealed interface Cue {
    /** The next {@link Floor#FRAME_MS} of audio. */
    record Frame(long endMs, boolean speech) implements Cue {}

    /**
     * All the words of the turn, for a {@link Move.Pause}. Empty if they cannot be had.
     *
     * @param closure from 0 to 1, how sure the transcriber is that they end a sentence; empty if it does not say
     */
    record Words(long upToMs, Optional<String> text, OptionalDouble closure) implements Cue {}

    /**
     * All the words so far, for a {@link Move.Skim}. Empty unless the stages had time to spare.
     *
     * @param wholeness from 0 to 1, how likely it is that the last word is right and ends a sentence
     */
    record Skimmed(long upToMs, Optional<String> text, double wholeness) implements Cue {}

    /**
     * The turn's first words, for a {@link Move.Peek}.
     *
     * @param text as far as they are plain; empty if they cannot be had
     * @param guess the same with the doubtful word that follows, if one does
     */
    record Glimpse(long upToMs, Optional<String> text, String guess) implements Cue {}

    /** From 0 to 1, how finished the speaker sounded, for a {@link Move.Judge}. Empty if nothing can tell. */
    record Verdict(long upToMs, OptionalDouble finished) implements Cue {}

    /** Whether a reply is on its way or still playing. */
    record Replying(boolean now) implements Cue {}

    /** The latest sound has proved to be the reply's own. */
    record Echo() implements Cue {}

    /** The client has stopped sending audio. */
    record Lull() implements Cue {}

    /** No audio will follow. */
    record Hangup(long atMs) implements Cue {}

    /** The client has taken or cleared the audio up to here, and any turn with it. */
    record Reset(long atMs) implements Cue {}

    record Rules(TurnDetection detection) implements Cue {}
}
