package dev.segue.gateway.pacing;

import dev.segue.gateway.time.NanoClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** One reply's place in time. Its lead is the audio that it has delivered less the audio played. */
public final class Playhead {
    /**
     * What the reply needs of one stage.
     *
     * @param dueNanos when its listener or reader runs out of what that stage has made
     * @param urgent whether a listener is about to hear a gap
     * @param held whether it is to wait for now, whoever else is there
     * @param firstOnly whether it is to wait after the stage's first piece of output
     */
    record Need(long dueNanos, boolean urgent, boolean held, boolean firstOnly) {}

    /** About what it takes to write and voice one more phrase on a busy host. */
    private static final long SHORT_LEAD_NANOS = Duration.ofSeconds(1).toNanos();

    /** What is not spoken is taken to be read at five tokens a second, which is a reader's pace. */
    private static final long NOMINAL_TOKEN_NANOS = Duration.ofMillis(200).toNanos();

    /** A nominal lead is only a guess, so it is capped: such a reply is never paused for more than a second. */
    private static final long MAX_NOMINAL_LEAD_NANOS = Duration.ofSeconds(4).toNanos();

    private static final long BACKGROUND_LEAD_NANOS = Duration.ofMinutes(1).toNanos();

    private final NanoClock clock;
    private final Playback playback;
    private final List<Crowd.Member> calls = new CopyOnWriteArrayList<>();
    private long heardUntilNanos;
    private long readUntilNanos;
    private long voicedNanos;
    private long unvoicedNanos;

    /** Whether what the thinker writes from now on will be heard. */
    private boolean speaking;

    private boolean readerBehind;
    private volatile boolean tentative;

    /** Whether the thinker has written a first phrase, or a first token that is not for the talker. */
    private boolean opened;

    public Playhead(NanoClock clock, Playback playback, boolean spoken) {
        this.clock = clock;
        this.playback = playback;
        this.speaking = spoken;
        this.heardUntilNanos = clock.nanos() + (playback == Playback.BACKGROUND ? BACKGROUND_LEAD_NANOS : 0);
        this.readUntilNanos = heardUntilNanos;
    }

    /**
     * Records delivered speech.
     *
     * @return how long the listener had been without audio before it: the first time, since the request began
     */
    public Duration voiced(Duration audio) {
        long gapNanos;
        synchronized (this) {
            gapNanos = Math.max(0, clock.nanos() - heardUntilNanos);
            heardUntilNanos += gapNanos + audio.toNanos();
            voicedNanos += audio.toNanos();
        }
        calls.forEach(Crowd.Member::moved);
        return Duration.ofNanos(gapNanos);
    }

    /** Records that the listener begins only now, because what has been voiced so far was held back. */
    public void begin() {
        update(() -> heardUntilNanos = clock.nanos() + voicedNanos);
    }

    /** Records how long the phrases that are cut, but not yet voiced, will take to say. */
    public void unvoiced(Duration estimate) {
        update(() -> {
            unvoicedNanos = estimate.toNanos();
            opened |= estimate.isPositive();
        });
    }

    /** Records written tokens, which count only if they will not be heard. */
    public void wrote(int tokens) {
        update(() -> {
            long nowNanos = clock.nanos();
            if (!speaking) {
                opened = true;
                readUntilNanos = Math.min(
                        Math.max(readUntilNanos, nowNanos) + tokens * NOMINAL_TOKEN_NANOS,
                        nowNanos + MAX_NOMINAL_LEAD_NANOS);
            }
        });
    }

    /** Records that the rest of the reply is tool calls, which nobody hears. */
    public void calling() {
        update(() -> speaking = false);
    }

    /** A reply whose client is not keeping up gets no credit, and is nobody else's concern. */
    public void readerBehind(boolean behind) {
        update(() -> readerBehind = behind);
    }

    /** A reply to words that are still being checked makes its first sound, and then leaves the cores to the transcriber. */
    public void tentative(boolean now) {
        if (now != tentative) {
            update(() -> tentative = now);
        }
    }

    /** The audio delivered and not yet played. */
    public synchronized Duration lead() {
        return Duration.ofNanos(Math.max(0, heardUntilNanos - clock.nanos()));
    }

    public synchronized Duration played() {
        return Duration.ofNanos(voicedNanos).minus(lead());
    }

    List<Crowd.Member> calls() {
        return calls;
    }

    synchronized Need need(Maker maker, long nowNanos) {
        boolean held = readerBehind || (tentative && (maker == Maker.THINKER ? opened : voicedNanos > 0));
        boolean runningOut = playback == Playback.LIVE && !held && heardUntilNanos - nowNanos < SHORT_LEAD_NANOS;
        return switch (maker) {
            case TALKER -> new Need(heardUntilNanos, runningOut && (speaking || unvoicedNanos > 0), held, tentative);
            // Phrases that wait for the talker are lead too, as far as the thinker is concerned.
            case THINKER ->
                new Need(
                        speaking ? heardUntilNanos + unvoicedNanos : readUntilNanos,
                        runningOut && speaking,
                        held,
                        false);
        };
    }

    /** A crowd asks for the need under its own lock, so it is told outside this one. */
    private void update(Runnable change) {
        synchronized (this) {
            change.run();
        }
        calls.forEach(Crowd.Member::moved);
    }
}
