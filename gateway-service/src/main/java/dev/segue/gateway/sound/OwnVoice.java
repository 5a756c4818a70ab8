package dev.segue.gateway.sound;

import com.google.common.collect.EvictingQueue;
import com.google.common.math.Quantiles;
import com.google.protobuf.ByteString;
import dev.segue.media.EchoFinder;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Knows the replies' own sound when it comes back through the microphone. Once it has found that echo, and so its delay,
 * it learns how loud it is. From then on only what is louder than the echo counts as the speaker.
 */
public final class OwnVoice {
    public enum Source {
        SPEAKER,
        ECHO,
        /** An echo that was not known before, so the frames just past were one too. */
        NEW_ECHO
    }

    private static final int FRAME = SpeechFinder.FRAME_SAMPLES;
    private static final int SOUND_SAMPLES = 4 * FRAME;
    private static final int MAX_DELAY_SAMPLES = 900 * Reel.SAMPLES_PER_MS;

    /** The error of placing a reply on the microphone's reel, which gains its audio in pieces. */
    private static final int SLACK_SAMPLES = 96 * Reel.SAMPLES_PER_MS;

    /** A room takes about half a second to fall silent. */
    private static final int DECAY_FRAMES = 12;

    private static final double DECAY_DB = 3;
    private static final double MARGIN_DB = 6;

    /** Only loud parts of a reply say how much of it comes back. */
    private static final double MEASURABLE_DB = -35;

    private static final int GAIN_FRAMES = 32;

    /** An echo that is not found in a second of speech has gone, and must not go on hiding the speaker. */
    private static final int MAX_MISSES = 8;

    private static final long MAX_AHEAD_SAMPLES = 120L * Reel.RATE_HZ;

    private final Reel microphone;
    private final Reel played = new Reel();
    private final Consumer<ByteString> player = Wire.PCM_24K.onto(played);
    private final Queue<Double> gainsDb = EvictingQueue.create(GAIN_FRAMES);
    private OptionalInt delay = OptionalInt.empty();
    private OptionalInt suspectedDelay = OptionalInt.empty();
    private long searched;
    private int misses;

    public OwnVoice(Reel microphone) {
        this.microphone = microphone;
    }

    public long bytes() {
        return played.bytes();
    }

    /** Takes a talker's audio. The listener plays it at once if they had {@code runOut}, and else after the last. */
    public void plays(ByteString pcm, boolean runOut) {
        forgetBefore(microphone.end());
        if (runOut && Math.abs(microphone.end() - played.end()) > SLACK_SAMPLES) {
            played.endAt(microphone.end());
        }
        if (played.end() - microphone.end() <= MAX_AHEAD_SAMPLES) {
            player.accept(pcm);
        }
    }

    /** The listener has stopped playing. */
    public void stops() {
        played.endAt(Math.min(played.end(), microphone.end() + SLACK_SAMPLES));
    }

    /** Takes each frame in turn. */
    public Source of(SpeechFinder.Frame frame) {
        forgetBefore(frame.end());
        if (frame.end() - SOUND_SAMPLES - MAX_DELAY_SAMPLES > played.end() || played.bytes() == 0) {
            return Source.SPEAKER;
        }
        measure(frame.end());

        if (!frame.speech()) {
            return Source.SPEAKER;
        }
        boolean isNew = frame.end() - searched >= SOUND_SAMPLES && search(frame.end());
        return !explains(frame) ? Source.SPEAKER : isNew ? Source.NEW_ECHO : Source.ECHO;
    }

    /** Whether it has found a new delay. One sound may match by chance, so it takes two at the very same delay. */
    private boolean search(long end) {
        searched = end;
        OptionalInt at = EchoFinder.find(
                halved(microphone.read(end - SOUND_SAMPLES, end)),
                halved(played.read(end - SOUND_SAMPLES - MAX_DELAY_SAMPLES, end + SLACK_SAMPLES)));
        misses = at.isEmpty() ? misses + 1 : 0;
        if (misses >= MAX_MISSES) {
            delay = OptionalInt.empty();
            gainsDb.clear();
        }
        if (at.isEmpty()) {
            return false;
        }
        int found = MAX_DELAY_SAMPLES - 2 * at.getAsInt();
        boolean confirmed = isNear(suspectedDelay, found, Reel.SAMPLES_PER_MS / 4);
        suspectedDelay = OptionalInt.of(found);
        if (!confirmed || isNear(delay, found, FRAME / 2)) {
            return false;
        }
        delay = suspectedDelay;
        LongStream.range(0, 2 * SOUND_SAMPLES / FRAME).forEach(back -> measure(end - back * FRAME));
        return true;
    }

    private static boolean isNear(OptionalInt known, int found, int samples) {
        return known.isPresent() && Math.abs(known.getAsInt() - found) <= samples;
    }

    private void measure(long end) {
        if (delay.isPresent() && playedDb(end) > MEASURABLE_DB) {
            gainsDb.add(Reel.levelDb(microphone.read(end - FRAME, end)) - playedDb(end));
        }
    }

    private boolean explains(SpeechFinder.Frame frame) {
        if (gainsDb.isEmpty()) {
            return false;
        }
        double loudestDb = IntStream.range(-1, DECAY_FRAMES)
                .mapToDouble(back -> playedDb(frame.end() - (long) back * FRAME) - Math.max(0, back - 1) * DECAY_DB)
                .max()
                .orElseThrow();
        return frame.levelDb() <= loudestDb + Quantiles.median().compute(gainsDb) + MARGIN_DB;
    }

    private double playedDb(long heardEnd) {
        long end = heardEnd - delay.orElseThrow();
        return Reel.levelDb(played.read(end - FRAME, end));
    }

    private void forgetBefore(long place) {
        played.dropBefore(place - 2L * SpeechFinder.LOOKBACK_SAMPLES);
    }

    /** At 8 kHz, which is all that a telephone gives back. */
    private static float[] halved(float[] samples) {
        float[] half = new float[samples.length / 2];
        for (int i = 0; i < half.length; i++) {
            half[i] = samples[2 * i] + samples[2 * i + 1];
        }
        return half;
    }
}
