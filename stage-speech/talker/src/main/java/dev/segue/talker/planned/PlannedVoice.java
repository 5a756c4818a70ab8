package dev.segue.talker.planned;

import dev.segue.models.onnx.RunControl;

/** A voice that turns sounds into a timed {@link Score}. */
public interface PlannedVoice {
    int sampleRateHz();

    /** A language tag; empty if it is not known. */
    String language();

    Windows windows();

    /** A few seconds of text that the voice can say. */
    String sampleText();

    /** The sounds of {@code text}, one char each. */
    String sounds(String text);

    Score plan(String sounds, Delivery delivery, RunControl control);

    /**
     * How much is made at once, in frames.
     *
     * @param opening the first window of a reply: soon made, and long enough to play while the next is
     * @param growth how much longer each window is than the one before
     * @param maxBlock the most that one {@link Block} covers
     * @param anticipation how early a word's sound may begin in the pause before it
     */
    record Windows(int opening, double growth, int max, int maxBlock, int anticipation) {}

    /** When each sound is made. A frame is about 12 ms. */
    interface Score {
        int frames();

        int samplesPerFrame();

        /** When a sound starts; one past the last sound gives the time at which that one ends. */
        int frameOf(int sound);

        /** Does the work that the windows between these frames share. */
        Block block(int from, int to, RunControl control);
    }

    interface Block {
        /** The samples of a window, which do not depend on what was made before. */
        float[] vocode(int from, int to, RunControl control);
    }
}
