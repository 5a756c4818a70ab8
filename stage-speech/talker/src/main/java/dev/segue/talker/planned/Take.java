package dev.segue.talker.planned;

import dev.segue.models.onnx.RunControl;
import dev.segue.talker.phonemes.Pronunciation;
import dev.segue.talker.planned.PlannedVoice.Block;
import dev.segue.talker.planned.PlannedVoice.Score;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One passage as a voice says it, with its context cut away. Positions are in the voice's own samples from the start
 * of the take. The windows are fixed by the plan, so each gives the same samples whichever were made before it.
 */
final class Take {

    /** Frames of the plan that are vocoded together, and where the block that they belong to begins. */
    private record Window(int from, int to, int blockFrom) {}

    /** When a term of one of the phrase's words is heard. */
    record Span(int word, long start, long end) {}

    private final PlannedVoice voice;
    private final String sounds;
    private final Delivery delivery;
    private final List<Window> windows = new ArrayList<>();
    private final List<Span> spans = new ArrayList<>();
    private final int samplesPerFrame;
    private final int firstFrame;
    private final int endFrame;
    private @Nullable Score score;
    private @Nullable Block block;
    private int blockFrom = -1;

    /** Plans the passage. A listener is waiting for an {@code opening} take, so its first window is small. */
    Take(PlannedVoice voice, Passage passage, Delivery delivery, boolean opening, RunControl control) {
        Pronunciation pronunciation = passage.pronounce(voice::sounds);
        this.voice = voice;
        this.sounds = pronunciation.sounds();
        this.delivery = delivery;
        Score plan = score(control);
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
                start = Math.clamp(
                        plan.frameOf(sound + 1) - voice.windows().anticipation(), start, Math.max(start, stop - 1));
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
        if (block == null || blockFrom != window.blockFrom()) {
            int blockTo = windows.stream()
                    .filter(other -> other.blockFrom() == window.blockFrom())
                    .mapToInt(Window::to)
                    .max()
                    .orElseThrow();
            block = score(control).block(window.blockFrom(), blockTo, control);
            blockFrom = window.blockFrom();
        }
        return block.vocode(window.from(), window.to(), control);
    }

    /** Frees about a megabyte, which is made again if another window is asked for. */
    void release() {
        score = null;
        block = null;
    }

    private Score score(RunControl control) {
        if (score == null) {
            score = voice.plan(sounds, delivery, control);
        }
        return score;
    }

    /** The first window is longer by {@code leadFrames}, which come before any sound and may be silent. */
    private void layOutWindows(boolean opening, int leadFrames) {
        PlannedVoice.Windows rule = voice.windows();
        int size = opening ? rule.opening() : (int) (rule.opening() * rule.growth());
        int start = firstFrame;
        for (int from = firstFrame; from < endFrame; size = Math.min((int) (size * rule.growth()), rule.max())) {
            int to = from + size + (windows.isEmpty() ? Math.min(leadFrames, rule.max()) : 0);
            to = endFrame - to < size / 4 ? endFrame : to;
            if (to - start > rule.maxBlock() || (opening && windows.size() == 1)) {
                start = from;
            }
            windows.add(new Window(from, to, start));
            from = to;
        }
    }

    private long samplesTo(int frame) {
        return (long) (frame - firstFrame) * samplesPerFrame;
    }
}
