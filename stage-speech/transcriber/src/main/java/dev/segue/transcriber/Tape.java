package dev.segue.transcriber;

import static dev.segue.transcriber.Excerpt.SAMPLE_RATE_HZ;

import dev.segue.media.AudioReader;
import dev.segue.media.SpeechSpan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Moves through a recording of any length, holding a window or a few and cutting where the speaker pauses. */
public final class Tape {
    /** Kept around the speech, for a soft first or last sound that the detector missed. */
    private static final int MARGIN = SAMPLE_RATE_HZ * 3 / 10;

    /** The quiet is judged over 200 ms, which a pause fills and the closure of a consonant does not. */
    private static final int QUIET = SAMPLE_RATE_HZ / 5;

    private static final int QUIET_STEP = SAMPLE_RATE_HZ / 100;

    private final AudioReader reader;
    private final int windowSamples;
    private float[] held = new float[0];
    private int count;
    /** Where {@code held[0]} lies in the recording. */
    private long start;

    private boolean ended;

    public Tape(AudioReader reader, int windowSamples) {
        this.reader = reader;
        this.windowSamples = windowSamples;
    }

    /** Reads the first window, and returns the recording's length if that was all of it. */
    Optional<Long> lengthIfShort() {
        fill(windowSamples);
        return ended ? Optional.of(start + count) : Optional.empty();
    }

    public boolean hasMore() {
        return !ended || count > 0;
    }

    /**
     * Looks at the next window. If it starts with speech, returns that and stays where it is until {@link #advanceTo}.
     * Otherwise it moves past the quiet and returns nothing.
     */
    public Optional<Excerpt> peek() {
        fill(windowSamples);
        int visible = Math.min(count, windowSamples);
        boolean last = ended && count == visible;
        Optional<SpeechSpan> found = SpeechSpan.find(held, visible, SAMPLE_RATE_HZ);
        if (found.isEmpty()) {
            // A word may be just beginning at the edge.
            advanceTo(start + (last ? visible : visible - 2 * MARGIN));
            return Optional.empty();
        }
        SpeechSpan span = found.get();
        int from = Math.max(0, span.start() - MARGIN);
        int to = Math.min(visible, span.end() + MARGIN);
        if (!last && to == visible) {
            if (from > windowSamples / 10) {
                advanceTo(start + from);
                return Optional.empty();
            }
            to = quietest(visible * 2 / 3, visible);
        }
        // Whisper mishears a first word that has no quiet before it, so a recording that begins abruptly is given some.
        int lead = start == 0 ? Math.clamp((long) MARGIN - span.start(), 0, windowSamples - (to - from)) : 0;
        float[] samples = new float[lead + to - from];
        System.arraycopy(held, from, samples, lead, to - from);
        return Optional.of(new Excerpt(start + from - lead, samples, span.voiced()));
    }

    /**
     * The next excerpts that {@link #peek} will give if this one is taken whole, and each of them too. It reads that far,
     * on a thread fit for native code, and does not move.
     */
    public List<Excerpt> after(Excerpt current, int most) {
        fill((most + 1) * windowSamples);
        Tape scout = new Tape(reader, windowSamples);
        scout.held = Arrays.copyOf(held, count);
        scout.count = count;
        scout.start = start;
        scout.ended = ended;
        scout.advanceTo(current.end());
        List<Excerpt> next = new ArrayList<>();
        while (next.size() < most && scout.hasMore() && (ended || scout.count > windowSamples)) {
            scout.peek().ifPresent(excerpt -> {
                next.add(excerpt);
                scout.advanceTo(excerpt.end());
            });
        }
        return next;
    }

    /** The quietest moment between two positions within the excerpt last returned. */
    public long quietestBetween(long from, long to) {
        return start + quietest((int) Math.max(0, from - start), (int) (to - start));
    }

    /** Lets go of everything before {@code position}. */
    public void advanceTo(long position) {
        int dropped = (int) (position - start);
        count -= dropped;
        System.arraycopy(held, dropped, held, 0, count);
        start = position;
    }

    private void fill(int samples) {
        while (!ended && count <= samples) {
            float[] chunk = reader.read();
            ended = chunk.length == 0;
            if (count + chunk.length > held.length) {
                held = Arrays.copyOf(
                        held, Math.max(count + chunk.length, Math.min(2 * held.length, samples + windowSamples)));
            }
            System.arraycopy(chunk, 0, held, count, chunk.length);
            count += chunk.length;
        }
    }

    /** The middle of the quietest stretch; of equally quiet ones, the latest. */
    private int quietest(int from, int to) {
        int best = (from + to) / 2;
        double least = Double.POSITIVE_INFINITY;
        for (int at = from; at + QUIET <= to; at += QUIET_STEP) {
            double energy = 0;
            for (int i = at; i < at + QUIET; i++) {
                energy += held[i] * held[i];
            }
            if (energy <= least) {
                least = energy;
                best = at + QUIET / 2;
            }
        }
        return best;
    }
}
