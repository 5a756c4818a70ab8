package dev.segue.transcriber.backend.whisper;

import static dev.segue.transcriber.backend.whisper.WhisperModel.SAMPLES_PER_POSITION;

import dev.segue.transcriber.Excerpt;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Where an excerpt's speaker pauses. Everything is in the encoder's positions of 20 ms.
 *
 * @param pauses in order, each with sound on both sides
 * @param sounds the length of each stretch between them
 */
record Utterances(List<Pause> pauses, List<Integer> sounds, int length) {
    record Pause(int start, int end) {
        int middle() {
            return (start + end) / 2;
        }
    }

    /** Longer than the closure of any consonant. */
    private static final int MIN_PAUSE = 10;

    /** Less than this is a click or a breath. */
    private static final int MIN_SOUND = 8;

    /** How far under the voice a pause is in a quiet room. In a noisy one it is near the noise. */
    private static final double PAUSE_DB = 30;

    static Utterances of(Excerpt excerpt) {
        float[] samples = excerpt.samples();
        double[] levels = IntStream.range(0, samples.length / SAMPLES_PER_POSITION)
                .mapToDouble(position -> levelDb(samples, position * SAMPLES_PER_POSITION))
                .toArray();
        double[] sorted = DoubleStream.of(levels).sorted().toArray();
        List<Pause> pauses = new ArrayList<>();
        List<Integer> sounds = new ArrayList<>();
        if (levels.length > 0) {
            double voice = sorted[sorted.length * 9 / 10];
            double noise = sorted[sorted.length / 20];
            double threshold = Math.max(voice - PAUSE_DB, noise + (voice - noise) / 4);
            int lastEnd = -1;
            for (int start = 0, end = 0; start < levels.length; start = end + 1) {
                end = endOfSound(levels, start, threshold);
                if (end - start >= MIN_SOUND) {
                    if (lastEnd >= 0) {
                        pauses.add(new Pause(/* start= */ lastEnd, /* end= */ start));
                    }
                    sounds.add(end - start);
                    lastEnd = end;
                }
            }
        }
        return new Utterances(pauses, sounds, WhisperModel.positions(excerpt));
    }

    int sounding() {
        return sounds.stream().mapToInt(Integer::intValue).sum();
    }

    /** Whether two in a row are about as long as each other, as a phrase and its repetition are. */
    boolean mayRepeat() {
        return IntStream.range(1, sounds.size())
                .anyMatch(next -> 4 * Math.abs(sounds.get(next) - sounds.get(next - 1)) < sounds.get(next));
    }

    /** Where to cut it in two: a long pause, and one near the middle. */
    Optional<Integer> bestCut() {
        return pauses.stream()
                .max(Comparator.comparingLong(pause ->
                        (long) (pause.end() - pause.start()) * Math.min(pause.middle(), length - pause.middle())))
                .map(Pause::middle);
    }

    /** The bounds of parts that are cut at pauses and each at least {@code least} long, from 0 to the end. */
    List<Integer> parts(int least) {
        List<Integer> bounds = new ArrayList<>(List.of(0));
        for (Pause pause : pauses) {
            if (pause.start() - bounds.getLast() >= least && length - pause.end() >= least) {
                bounds.add(pause.middle());
            }
        }
        bounds.add(length);
        return bounds;
    }

    /** {@code start} itself if it is quiet there. */
    private static int endOfSound(double[] levels, int start, double threshold) {
        int end = start;
        for (int at = start; levels[start] > threshold && at < levels.length && at - end < MIN_PAUSE; at++) {
            if (levels[at] > threshold) {
                end = at + 1;
            }
        }
        return end;
    }

    private static double levelDb(float[] samples, int from) {
        double energy = 1e-12;
        for (int i = from; i < from + SAMPLES_PER_POSITION; i++) {
            energy += samples[i] * samples[i];
        }
        return 10 * Math.log10(energy);
    }
}
