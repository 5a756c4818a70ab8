package dev.segue.gateway.sound;

import com.google.protobuf.ByteString;
import dev.segue.media.VoiceFinder;
import dev.segue.v1.Strip;
import dev.segue.v1.StripHeard;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says of each frame of a reel whether it is speech. The transcriber's model decides, and is asked only while there is
 * some sound. Whenever it does not answer, a voice is found by its pitch.
 */
public final class SpeechFinder {
    /** Answers later, on the session's thread; with nothing if no replica listens. */
    public interface Model {
        void hear(Strip strip, Consumer<Optional<StripHeard>> answer);
    }

    public record Frame(long end, double levelDb, boolean speech) {}

    private record Sound(long end, double levelDb, boolean worthHearing) {}

    public static final int FRAME_SAMPLES = 512;

    /** How far behind its place the finder may still read. */
    public static final int LOOKBACK_SAMPLES = 2 * Reel.RATE_HZ;

    private static final int CONTEXT_SAMPLES = 64;
    private static final int MAX_STRIP_FRAMES = 56;

    /** The model starts afresh after a silence, and needs this much of it to settle. */
    private static final int RUN_UP_FRAMES = 8;

    private static final int LINGER_FRAMES = 16;

    /** Speech that has begun goes on until the model is this much less sure. */
    private static final double HYSTERESIS = 0.15;

    /** The model is slow to let go, but breath and the room's echo lie further than this below the loudest vowel. */
    private static final double SPEECH_RANGE_DB = 35;

    /** 5 dB a second, so that a shout does not hide the words after it. */
    private static final double PEAK_DECAY_DB = 0.16;

    private final Reel reel;
    private final Model model;
    private final Runnable onFound;
    private final Background background = new Background();
    private final Deque<Sound> unheard = new ArrayDeque<>();
    private final Queue<Frame> found = new ArrayDeque<>();
    private double threshold;
    private long measured;
    private long taken;
    private int stillFrames = LINGER_FRAMES;
    private boolean asking;
    private ByteString state = ByteString.EMPTY;
    private boolean voiced;
    private double peakDb = Double.NEGATIVE_INFINITY;
    private @Nullable VoiceFinder pitch;
    private long pitchPlace;

    /** It starts at the reel's end. {@code onFound} is told when the model's answer has brought more frames. */
    public SpeechFinder(Reel reel, double threshold, Model model, Runnable onFound) {
        this.reel = reel;
        this.threshold = threshold;
        this.model = model;
        this.onFound = onFound;
        measured = reel.end() - reel.end() % Reel.SAMPLES_PER_MS;
        taken = measured;
    }

    /** Where the first voice is between two places, by its pitch alone. */
    public static OptionalLong firstVoice(Reel reel, long from, long to) {
        VoiceFinder finder = new VoiceFinder(Reel.RATE_HZ);
        for (long place = from; place < to; place += FRAME_SAMPLES) {
            if (finder.hears(reel.read(place, place + FRAME_SAMPLES))) {
                return OptionalLong.of(place);
            }
        }
        return OptionalLong.empty();
    }

    public void threshold(double changed) {
        threshold = changed;
    }

    /** The end of the last frame that was taken. */
    public long place() {
        return taken;
    }

    /** Takes up whatever the reel has gained. */
    public void listen() {
        for (; measured + FRAME_SAMPLES <= reel.end(); measured += FRAME_SAMPLES) {
            float[] frame = reel.read(measured, measured + FRAME_SAMPLES);
            double levelDb = Reel.levelDb(frame);
            stillFrames = background.isExceededBy(frame, levelDb) && levelDb >= minLevelDb()
                    ? 0
                    : Math.min(LINGER_FRAMES, stillFrames + 1);
            unheard.add(new Sound(measured + FRAME_SAMPLES, levelDb, stillFrames < LINGER_FRAMES));
        }
        while (!asking && !unheard.isEmpty()) {
            if (unheard.element().worthHearing()) {
                ask(unheard.stream()
                        .takeWhile(Sound::worthHearing)
                        .limit(MAX_STRIP_FRAMES)
                        .toList());
            } else {
                state = ByteString.EMPTY;
                judge(0);
            }
        }
    }

    public Optional<Frame> take() {
        Optional<Frame> next = Optional.ofNullable(found.poll());
        next.ifPresent(frame -> taken = frame.end());
        return next;
    }

    private void ask(List<Sound> sounds) {
        int runUp = state.isEmpty() ? RUN_UP_FRAMES : 0;
        long from = sounds.getFirst().end() - (1L + runUp) * FRAME_SAMPLES - CONTEXT_SAMPLES;
        asking = true;
        model.hear(
                Strip.newBuilder()
                        .setPcm(reel.pcm(from, sounds.getLast().end()))
                        .setState(state)
                        .build(),
                heard -> {
                    asking = false;
                    state = heard.map(StripHeard::getState).orElse(ByteString.EMPTY);
                    for (int i = 0; i < sounds.size(); i++) {
                        judge(heard.isPresent() ? heard.get().getSpeech(runUp + i) : hasPitch(sounds.get(i)) ? 1 : 0);
                    }
                    listen();
                    onFound.run();
                });
    }

    private void judge(double likelihood) {
        Sound sound = unheard.remove();
        voiced = likelihood > Math.clamp(voiced ? threshold - HYSTERESIS : threshold, 0.02, 0.98);
        peakDb = Math.max(peakDb - PEAK_DECAY_DB, voiced ? sound.levelDb() : Double.NEGATIVE_INFINITY);
        // A soft consonant is still speech in a voice that is only just loud enough.
        boolean loudEnough = peakDb >= minLevelDb() && sound.levelDb() >= peakDb - SPEECH_RANGE_DB;
        found.add(new Frame(sound.end(), sound.levelDb(), voiced && loudEnough));
    }

    private boolean hasPitch(Sound sound) {
        long start = sound.end() - FRAME_SAMPLES;
        if (pitch == null || start - pitchPlace > LOOKBACK_SAMPLES) {
            pitch = new VoiceFinder(Reel.RATE_HZ);
            pitchPlace = start - LOOKBACK_SAMPLES;
        }
        var _ = pitch.hears(reel.read(pitchPlace, start));
        pitchPlace = sound.end();
        return pitch.hears(reel.read(start, sound.end()));
    }

    /** The usual threshold admits a voice at -60 dBFS, as from a microphone across a room. */
    private double minLevelDb() {
        return -90 + 60 * threshold;
    }
}
