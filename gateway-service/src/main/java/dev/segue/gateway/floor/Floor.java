package dev.segue.gateway.floor;

import dev.segue.v1.TurnDetection;
import dev.segue.v1.TurnEnd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides when the speaker has the floor: cues in, moves out. The same cues always give the same moves. */
public final class Floor {
    public static final int FRAME_MS = 32;

    /** More than anyone says without a pause. */
    public static final Duration MAX_TURN = Duration.ofMinutes(5);

    /** Shorter sounds are clicks. */
    private static final int ONSET_MS = 3 * FRAME_MS;

    /** Longer than most closures of a "p" or "t". */
    private static final int PAUSE_MS = 3 * FRAME_MS;

    /** A pause this long lies between words, so the audio can be cut in it. */
    private static final int WORD_GAP_MS = 5 * FRAME_MS;

    /** Shorter pieces are heard badly, and a longer last one would add to the wait. */
    private static final int MIN_PIECE_MS = 2000;

    private static final int MAX_PIECE_MS = 6000;
    private static final int SPLIT_RANGE_MS = 1500;

    /** Over a reply, the words are first looked at after one short word, and again as soon as there is a syllable more. */
    private static final int FIRST_PEEK_MS = 9 * FRAME_MS;

    private static final int NEXT_PEEK_MS = 4 * FRAME_MS;

    /** A voice that goes on for this long is a turn, whatever its words. */
    private static final int SURELY_A_TURN_MS = 21 * FRAME_MS;

    /** Unless they have all been murmurs so far, as in "Oh, I see". */
    private static final int LONGEST_MURMUR_MS = 36 * FRAME_MS;

    /** About what it takes to make the start of a reply. Beginning sooner would only add to the work that is wasted. */
    private static final int WORK_AHEAD_MS = 600;

    private static final class Turn {
        final long startMs;
        final Foresight foresight;
        long speechEndMs;
        long settledMs;
        int speechMs = ONSET_MS;
        int peekAtSpeechMs = FIRST_PEEK_MS;
        boolean peeking;
        boolean murmuring;
        boolean announced;

        @Nullable
        Pause pause;

        Turn(long startMs, long speechEndMs, Foresight foresight) {
            this.foresight = foresight;
            this.startMs = startMs;
            this.settledMs = startMs;
            this.speechEndMs = speechEndMs;
        }
    }

    private static final class Pause {
        final long atMs;
        Cue.@Nullable Words words;
        Cue.@Nullable Verdict verdict;
        boolean glimpsed;
        boolean transcribed;
        boolean judged;

        Pause(long atMs) {
            this.atMs = atMs;
        }
    }

    private final List<Move> moves = new ArrayList<>();
    private TurnDetection rules;
    private @Nullable Turn turn;
    private boolean replying;
    private int onsetMs;
    private long nowMs;
    private long previousEndMs;
    private long idleSinceMs;

    public Floor(TurnDetection rules) {
        this.rules = rules;
    }

    public List<Move> on(Cue cue) {
        moves.clear();
        switch (cue) {
            case Cue.Frame(long endMs, boolean speech) -> frame(endMs, speech);
            case Cue.Glimpse glimpse -> glimpse(glimpse);
            case Cue.Words words -> pauseAt(words.upToMs()).ifPresent(pause -> pause.words = words);
            case Cue.Skimmed skim -> Optional.ofNullable(turn).ifPresent(open -> open.foresight.skimmed(skim, nowMs));
            case Cue.Verdict verdict -> pauseAt(verdict.upToMs()).ifPresent(pause -> pause.verdict = verdict);
            case Cue.Replying(boolean now) -> replying(now);
            case Cue.Echo() -> dismissIfUnannounced();
            case Cue.Lull() -> lull();
            case Cue.Hangup(long atMs) -> hangUp(atMs);
            case Cue.Reset(long atMs) -> close(atMs);
            case Cue.Rules(TurnDetection changed) -> rules(changed);
        }
        if (turn != null) {
            review(turn);
        }
        return List.copyOf(moves);
    }

    /** If so, the next frames must wait. Audio that comes faster than it was spoken then ends its turns where live audio would. */
    public boolean awaitsAnswers() {
        Turn open = turn;
        if (open == null) {
            return false;
        }
        long quietMs = nowMs - open.speechEndMs;
        // A pause would start on the words again, just as the peek is about to have them.
        return open.pause == null
                ? open.peeking && !open.announced && quietMs + FRAME_MS >= PAUSE_MS
                : waitMs(open, open.pause).isEmpty() && quietMs >= Math.min(timerMs(), Patience.PLAIN_MS);
    }

    private void frame(long endMs, boolean speech) {
        nowMs = endMs;
        if (turn == null) {
            awaitVoice(speech);
        } else if (nowMs - turn.startMs >= MAX_TURN.toMillis()) {
            hangUp(nowMs);
        } else if (speech) {
            goOn(turn);
        } else if (turn.pause == null && nowMs - turn.speechEndMs >= Math.min(PAUSE_MS, timerMs())) {
            pause(turn);
        }
    }

    private void awaitVoice(boolean speech) {
        onsetMs = speech ? onsetMs + FRAME_MS : 0;
        if (onsetMs >= ONSET_MS) {
            long voiceMs = nowMs - ONSET_MS;
            Turn begun = new Turn(
                    Math.max(previousEndMs, voiceMs - rules.getPrefixPaddingMs()),
                    nowMs,
                    new Foresight(voiceMs, moves::add));
            turn = begun;
            onsetMs = 0;
            moves.add(new Move.Begin(begun.startMs, replying));
            if (!replying) {
                announce(begun);
            }
        } else if (!speech
                && !replying
                && rules.getIdleTimeoutMs() > 0
                && nowMs - idleSinceMs >= rules.getIdleTimeoutMs()) {
            moves.add(new Move.Idle(idleSinceMs, nowMs));
            close(nowMs);
        }
    }

    private void goOn(Turn open) {
        Pause pause = open.pause;
        if (pause != null) {
            boolean settles = open.announced
                    && nowMs - FRAME_MS - open.speechEndMs >= WORD_GAP_MS
                    && pause.atMs - open.settledMs >= MIN_PIECE_MS;
            open.settledMs = settles ? pause.atMs : open.settledMs;
            open.pause = null;
            moves.add(new Move.Resume(settles));
        }
        open.speechEndMs = nowMs;
        open.speechMs += FRAME_MS;
        if (open.announced) {
            if (nowMs - open.settledMs >= MAX_PIECE_MS) {
                moves.add(new Move.Split(nowMs - SPLIT_RANGE_MS, nowMs));
                open.settledMs = nowMs - SPLIT_RANGE_MS / 2;
                open.foresight.interrupted();
            }
            open.foresight.speech(nowMs);
        } else if (open.speechMs >= (open.murmuring ? LONGEST_MURMUR_MS : SURELY_A_TURN_MS)) {
            announce(open);
        } else if (!open.peeking && open.speechMs >= open.peekAtSpeechMs) {
            open.peeking = true;
            open.peekAtSpeechMs = open.speechMs + NEXT_PEEK_MS;
            moves.add(new Move.Peek(nowMs));
        }
    }

    private void pause(Turn open) {
        open.pause = new Pause(nowMs);
        open.foresight.interrupted();
        open.peeking = false;
        if (!open.announced) {
            moves.add(new Move.Peek(nowMs));
        }
    }

    private void glimpse(Cue.Glimpse glimpse) {
        Turn open = turn;
        if (open == null || open.announced) {
            return;
        }
        Optional<Pause> pause = pauseAt(glimpse.upToMs());
        pause.ifPresent(found -> found.glimpsed = true);
        open.peeking = false;
        open.murmuring = glimpse.text().filter(Remarks::isMurmur).isPresent() || Remarks.isMurmur(glimpse.guess());
        // At a pause a doubt will not clear up, and it is worse to ignore a "no" than to stop for an "oh".
        Predicate<String> interrupts = pause.isPresent()
                ? text -> Remarks.interrupts(text) || Remarks.hasTellingWord(glimpse.guess())
                : Remarks::beginsToInterrupt;
        if (glimpse.text().map(interrupts::test).orElse(true)) {
            announce(open);
        }
    }

    /** A "yes" that overlaps the end of a question is its answer. */
    private void replying(boolean now) {
        replying = now;
        idleSinceMs = nowMs;
        if (!now && turn != null && !turn.announced) {
            announce(turn);
        }
    }

    /** Clients that send a file stop after the silence that the timer needs, which may not fill its last frames. */
    private void lull() {
        dismissIfUnannounced();
        Turn open = turn;
        if (open == null) {
            return;
        }
        if (open.pause == null) {
            open.foresight.stalled();
        } else if (nowMs - open.speechEndMs + 2 * FRAME_MS >= rules.getSilenceDurationMs()) {
            finish(open, nowMs);
        }
    }

    private void hangUp(long atMs) {
        Turn open = turn;
        if (open == null) {
            return;
        }
        if (!open.announced && open.pause != null && open.pause.glimpsed) {
            dismissIfUnannounced();
            return;
        }
        if (!open.announced) {
            announce(open);
        }
        open.speechEndMs = open.pause == null ? atMs : open.speechEndMs;
        finish(open, atMs);
    }

    private void rules(TurnDetection changed) {
        if (changed.getIdleTimeoutMs() != rules.getIdleTimeoutMs()) {
            idleSinceMs = nowMs;
        }
        rules = changed;
    }

    /** Acts on a pause, as far as it has lasted and is understood. */
    private void review(Turn open) {
        Pause pause = open.pause;
        if (pause == null) {
            return;
        }
        if (open.announced) {
            inquire(open, pause);
        }
        OptionalInt waitMs = waitMs(open, pause);
        if (waitMs.isPresent() && nowMs >= open.speechEndMs + waitMs.getAsInt()) {
            if (open.announced) {
                finish(open, open.speechEndMs + waitMs.getAsInt());
            } else {
                dismissIfUnannounced();
            }
        }
    }

    /** Asks for the words, then for the tone if that could matter, and has the reply begun if the end may be near. */
    private void inquire(Turn open, Pause pause) {
        if (!pause.transcribed) {
            pause.transcribed = true;
            moves.add(new Move.Pause(pause.atMs));
        }
        Cue.Words words = pause.words;
        if (words == null) {
            return;
        }
        OptionalInt waitMs = waitMs(open, pause);
        if (waitMs.isEmpty() && !pause.judged) {
            pause.judged = true;
            moves.add(new Move.Judge(pause.atMs));
        }
        long soonestMs = open.speechEndMs + waitMs.orElseGet(() -> waitMsWithTone(words, 1));
        open.foresight.paused(words.text().orElse(""), open.speechEndMs, soonestMs - nowMs <= WORK_AHEAD_MS);
    }

    /** The quiet that ends the turn; empty until the answers that it depends on are here. */
    private OptionalInt waitMs(Turn open, Pause pause) {
        if (!open.announced) {
            return pause.glimpsed ? OptionalInt.of(Patience.PLAIN_MS) : OptionalInt.empty();
        }
        if (!isSemantic()) {
            return OptionalInt.of(timerMs());
        }
        Cue.Words words = pause.words;
        if (words == null) {
            return OptionalInt.empty();
        }
        if (pause.verdict != null) {
            return OptionalInt.of(Patience.waitMs(rules.getEagerness(), words, pause.verdict.finished()));
        }
        int soonestMs = waitMsWithTone(words, 1);
        return soonestMs == waitMsWithTone(words, 0) ? OptionalInt.of(soonestMs) : OptionalInt.empty();
    }

    private int waitMsWithTone(Cue.Words words, double tone) {
        return Patience.waitMs(rules.getEagerness(), words, OptionalDouble.of(tone));
    }

    private Optional<Pause> pauseAt(long atMs) {
        return Optional.ofNullable(turn).map(open -> open.pause).filter(pause -> pause.atMs == atMs);
    }

    private void announce(Turn open) {
        open.announced = true;
        moves.add(new Move.Announce());
    }

    private void dismissIfUnannounced() {
        if (turn != null && !turn.announced) {
            turn = null;
            moves.add(new Move.Dismiss());
        }
    }

    private void finish(Turn open, long audioEndMs) {
        moves.add(new Move.Finish(open.speechEndMs, audioEndMs));
        close(audioEndMs);
    }

    private void close(long atMs) {
        turn = null;
        onsetMs = 0;
        previousEndMs = atMs;
        idleSinceMs = atMs;
        nowMs = Math.max(nowMs, atMs);
    }

    private boolean isSemantic() {
        return rules.getTurnEnd() != TurnEnd.TURN_END_TIMER;
    }

    private int timerMs() {
        return isSemantic() ? Integer.MAX_VALUE : rules.getSilenceDurationMs();
    }
}
