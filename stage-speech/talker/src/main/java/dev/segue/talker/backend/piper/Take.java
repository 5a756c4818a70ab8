package dev.segue.talker.backend.piper;

import dev.segue.models.onnx.RunControl;
import dev.segue.talker.backend.piper.voice.Delivery;
import dev.segue.talker.backend.piper.voice.Latents;
import dev.segue.talker.backend.piper.voice.Prior;
import dev.segue.talker.backend.piper.voice.Voice;
import dev.segue.talker.phonemes.Pronunciation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One passage as a voice says it, with its context cut away. Positions are in the voice's own samples from the start
 * of the take. The windows are fixed by the plan, so each gives the same samples whichever were made before it.
 */
final class Take {
    /** About 190 ms: made in a hundredth of a second, and long enough to play while the next is made in a crowd. */
    private static final int OPENING_WINDOW_FRAMES = 16;

    private static final int WINDOW_GROWTH = 3;

    /** About a second. Margins add a tenth to its cost, and it keeps a more urgent call waiting for 60 ms at most. */
    private static final int MAX_WINDOW_FRAMES = 96;

    /** The flow needs wide margins, so it runs once for as many windows as most sentences have. */
    private static final int MAX_BLOCK_FRAMES = 6 * MAX_WINDOW_FRAMES;

    /** A voice begins a word's sound in the space before it, up to about this early. */
    private static final int ANTICIPATION_FRAMES = 4;

    /** Frames of the plan that are vocoded together, and the block of frames whose latents they share. */
    private record Window(int from, int to, int blockFrom) {}

    /** When a term of one of the phrase's words is heard. */
    record Span(int word, long start, long end) {}

    private final Voice voice;
    private final String sounds;
    private final Delivery delivery;
    private final List<Window> windows = new ArrayList<>();
    private final List<Span> spans = new ArrayList<>();
    private final int samplesPerFrame;
    private final int firstFrame;
    private final int endFrame;
    private @Nullable Prior prior;
    private @Nullable Latents latents;
    private int latentsFrom = -1;

    /** Plans the passage. A listener is waiting for an {@code opening} take, so its first window is small. */
    Take(Voice voice, Passage passage, Delivery delivery, boolean opening, RunControl control) {
        Pronunciation pronunciation = passage.pronounce(voice::sounds);
        this.voice = voice;
        this.sounds = pronunciation.sounds();
        this.delivery = delivery;
        Prior plan = prior(control);
        samplesPerFrame = plan.samplesPerFrame();
        int first = passage.before().size();
        int end = first + passage.terms().size();
        firstFrame = passage.before().isEmpty() ? 0 : plan.frameOf(pronunciation.start(first));
        endFrame = passage.after().isEmpty() ? plan.frames() : plan.frameOf(pronunciation.start(end));
        for (int term = first; term < end; term++) {
            int sound = pronunciation.start(term);
            int start = term == first ? firstFrame : plan.frameOf(sound);
            int stop = plan.frameOf(pronunciation.end(term));
            if (term > first && passage.terms().get(term - first - 1).endsClause() && sound < sounds.length()) {
                // Here the space holds a pause, which is no part of the word.
                start = Math.clamp(plan.frameOf(sound + 1) - ANTICIPATION_FRAMES, start, Math.max(start, stop - 1));
            }
            spans.add(new Span(passage.terms().get(term - first).word(), samplesTo(start), samplesTo(stop)));
        }
        layOutWindows(opening, Math.max(0, plan.frameOf(0) - firstFrame));
    }

    List<Span> spans() {
        return spans;
    }

    long length() {
        return samplesTo(endFrame);
    }

    int windowCount() {
        return windows.size();
    }

    int windowLength(int index) {
        Window window = windows.get(index);
        return (window.to() - window.from()) * samplesPerFrame;
    }

    float[] window(int index, RunControl control) {
        Window window = windows.get(index);
        if (latents == null || latentsFrom != window.blockFrom()) {
            int blockTo = windows.stream()
                    .filter(other -> other.blockFrom() == window.blockFrom())
                    .mapToInt(Window::to)
                    .max()
                    .orElseThrow();
            latents = voice.latents(prior(control), window.blockFrom(), blockTo, control);
            latentsFrom = window.blockFrom();
        }
        return voice.vocode(latents, window.from(), window.to(), control);
    }

    /** Frees about a megabyte, which is made again if another window is asked for. */
    void release() {
        prior = null;
        latents = null;
    }

    private Prior prior(RunControl control) {
        if (prior == null) {
            prior = voice.plan(sounds, delivery, control);
        }
        return prior;
    }

    /** The first window is longer by {@code leadFrames}, which come before any sound and may be silent. */
    private void layOutWindows(boolean opening, int leadFrames) {
        int size = opening ? OPENING_WINDOW_FRAMES : OPENING_WINDOW_FRAMES * WINDOW_GROWTH;
        int blockFrom = firstFrame;
        for (int from = firstFrame; from < endFrame; size = Math.min(size * WINDOW_GROWTH, MAX_WINDOW_FRAMES)) {
            int to = from + size + (windows.isEmpty() ? Math.min(leadFrames, MAX_WINDOW_FRAMES) : 0);
            to = endFrame - to < size / 4 ? endFrame : to;
            if (to - blockFrom > MAX_BLOCK_FRAMES || (opening && windows.size() == 1)) {
                blockFrom = from;
            }
            windows.add(new Window(from, to, blockFrom));
            from = to;
        }
    }

    private long samplesTo(int frame) {
        return (long) (frame - firstFrame) * samplesPerFrame;
    }
}
