package dev.segue.talker.phonemes;

import java.util.List;

/**
 * The sounds of a run of words, and which of them belong to each word.
 *
 * <p>In running speech espeak-ng joins some words ("of the"), splits others ("3D") and changes many, so spaces cannot be
 * counted. Instead the words' sounds in isolation are aligned with the whole by least edit distance.
 */
public final class Pronunciation {
    private static final String PUNCTUATION = ".,;:!?";

    private final String sounds;
    private final int[] bounds;

    /** {@code alone} holds the sounds of each word by itself, and {@code sounds} those of all of them together. */
    public Pronunciation(List<String> alone, String sounds) {
        this.sounds = sounds;
        int[] aligned = align(String.join(" ", alone), sounds);
        bounds = new int[alone.size() + 1];
        int space = -1;
        for (int word = 1; word < alone.size(); word++) {
            space += alone.get(word - 1).length() + 1;
            bounds[word] = aligned[space];
        }
        bounds[alone.size()] = sounds.length();
    }

    public static boolean isPunctuation(char c) {
        return PUNCTUATION.indexOf(c) >= 0;
    }

    public String sounds() {
        return sounds;
    }

    /** Where a word's share of the sounds begins, which is at the space before it if there is one. */
    public int start(int word) {
        return bounds[word];
    }

    /** Where a word's sounds end, before its punctuation. */
    public int end(int word) {
        int end = bounds[word + 1];
        while (end > bounds[word] && (sounds.charAt(end - 1) == ' ' || isPunctuation(sounds.charAt(end - 1)))) {
            end--;
        }
        return end;
    }

    /** For each position in {@code from}, the position in {@code to} that a cheapest edit puts it at. */
    private static int[] align(String from, String to) {
        // The cost of editing each suffix of one into each suffix of the other.
        short[][] cost = new short[from.length() + 1][to.length() + 1];
        for (int i = from.length(); i >= 0; i--) {
            for (int j = to.length(); j >= 0; j--) {
                cost[i][j] = (short)
                        (i == from.length() || j == to.length()
                                ? from.length() - i + to.length() - j
                                : Math.min(
                                        cost[i + 1][j + 1] + swapCost(from.charAt(i), to.charAt(j)),
                                        Math.min(cost[i + 1][j], cost[i][j + 1]) + 1));
            }
        }
        int[] positions = new int[from.length()];
        for (int i = 0, j = 0; i < from.length(); ) {
            positions[i] = j;
            if (j < to.length() && cost[i][j] == cost[i + 1][j + 1] + swapCost(from.charAt(i), to.charAt(j))) {
                i++;
                j++;
            } else if (cost[i][j] == cost[i + 1][j] + 1) {
                i++;
            } else {
                j++;
            }
        }
        return positions;
    }

    /** A space is never swapped for a sound: dropping one and adding the other is cheaper. */
    private static int swapCost(char a, char b) {
        return a == b ? 0 : a == ' ' || b == ' ' ? 3 : 1;
    }
}
