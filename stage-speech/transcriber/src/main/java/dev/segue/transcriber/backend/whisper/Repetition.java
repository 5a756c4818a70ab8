package dev.segue.transcriber.backend.whisper;

import java.util.List;

/** Finds the loops into which Whisper falls: the same tokens, over and over, at the end of what it has written. */
final class Repetition {
    /** People do say "no, no, no", so a block shorter than this must come {@link #SHORT_BLOCK_TIMES} times. */
    private static final int SHORT_BLOCK = 3;

    private static final int SHORT_BLOCK_TIMES = 4;

    private Repetition() {}

    /** How many tokens at the end only repeat those before them; 0 if there is no loop. */
    static int surplus(List<Integer> tokens) {
        int size = tokens.size();
        int most = 0;
        for (int block = 1; 2 * block <= size; block++) {
            int repeated = 0;
            while (repeated + block < size
                    && tokens.get(size - 1 - repeated).equals(tokens.get(size - 1 - repeated - block))) {
                repeated++;
            }
            if (repeated >= block * (block < SHORT_BLOCK ? SHORT_BLOCK_TIMES - 1 : 1)) {
                most = Math.max(most, repeated);
            }
        }
        return most;
    }
}
