package dev.segue.transcriber.backend.whisper;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Spares the encoder most of the silence that fills a window of 30 s.
 *
 * <p>Whisper cannot do without that silence. Some of its positions draw the attention that a head has no use for, and
 * the decoder ends the text when it reaches the others. But they come to only a few dozen different states. So one position of
 * each group is encoded, and attention counts it as often as its group has members.
 *
 * @param groups positions whose states are alike, each group with its most typical first
 */
record Padding(List<List<Integer>> groups) {
    /** The positions before this one are always encoded. */
    private static final int FIRST = 50;

    /** Twice as many bring whisper-base no closer to its full window. whisper-tiny, which is narrower, needs more. */
    private static final int GROUPS = 64;

    private static final int TINY_GROUPS = 192;
    private static final int BASE_WIDTH = 512;

    /**
     * What is encoded of one window.
     *
     * @param plain how many of {@code places} count up from 0, each standing for itself
     * @param logWeights what attention adds to its score for each place
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
    record Layout(int plain, long[] places, float[] logWeights) {
        static Layout whole(int positions) {
            return new Layout(positions, LongStream.range(0, positions).toArray(), new float[positions]);
        }
    }

    /** A sound that ends well before {@link #FIRST}. Which sound it is hardly changes the groups. */
    static float[] probe() {
        Random random = new Random(0);
        float[] noise = new float[FIRST / 2 * WhisperModel.SAMPLES_PER_POSITION];
        for (int i = 0; i < noise.length; i++) {
            noise[i] = (float) random.nextGaussian(0, 0.05);
        }
        return noise;
    }

    /**
     * Groups the states of a full window of the {@link #probe}. Each new group forms around the state that is furthest from
     * all the groups so far, so the few odd ones are never averaged away.
     */
    static Padding of(float[][] states) {
        int count = states[0].length < BASE_WIDTH ? TINY_GROUPS : GROUPS;
        List<Integer> silent = IntStream.range(FIRST, states.length).boxed().toList();
        double[] distances = new double[states.length];
        int[] centres = new int[states.length];
        Arrays.fill(distances, Double.POSITIVE_INFINITY);
        for (int group = 0; group < Math.min(count, silent.size()); group++) {
            int centre = Collections.max(silent, Comparator.comparingDouble(position -> distances[position]));
            for (int position : silent) {
                double distance = distance(states[position], states[centre]);
                if (distance < distances[position]) {
                    distances[position] = distance;
                    centres[position] = centre;
                }
            }
        }
        return new Padding(silent.stream()
                .collect(Collectors.groupingBy(position -> centres[position], TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(members -> typicalFirst(members, states))
                .toList());
    }

    static Padding of(JsonNode json) {
        return new Padding(json.valueStream()
                .map(group -> group.valueStream().map(JsonNode::asInt).toList())
                .toList());
    }

    JsonNode toJson() {
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        groups.forEach(group -> group.forEach(json.addArray()::add));
        return json;
    }

    /** At least the first {@code sounding} positions as they are, and a stand-in for each group's members after them. */
    Layout after(int sounding) {
        int plain = Math.max(sounding, FIRST);
        List<List<Integer>> left = groups.stream()
                .map(group ->
                        group.stream().filter(position -> position >= plain).toList())
                .filter(group -> !group.isEmpty())
                .toList();
        long[] places = LongStream.range(0, plain + left.size()).toArray();
        float[] logWeights = new float[places.length];
        for (int i = 0; i < left.size(); i++) {
            places[plain + i] = left.get(i).getFirst();
            logWeights[plain + i] = (float) Math.log(left.get(i).size());
        }
        return new Layout(plain, places, logWeights);
    }

    private static List<Integer> typicalFirst(List<Integer> members, float[][] states) {
        float[] mean = new float[states[0].length];
        for (int position : members) {
            for (int i = 0; i < mean.length; i++) {
                mean[i] += states[position][i] / members.size();
            }
        }
        return members.stream()
                .sorted(Comparator.comparingDouble(position -> distance(states[position], mean)))
                .toList();
    }

    private static double distance(float[] one, float[] other) {
        double squares = 0;
        for (int i = 0; i < one.length; i++) {
            squares += (one[i] - other[i]) * (one[i] - other[i]);
        }
        return squares;
    }
}
