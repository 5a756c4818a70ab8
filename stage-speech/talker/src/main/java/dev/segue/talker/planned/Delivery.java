package dev.segue.talker.planned;

import java.util.SplittableRandom;

/** With the words, everything that decides a voice's samples. */
public record Delivery(int speaker, float speed, long seed) {
    /** The same delivery with other noise, for the {@code index}th part of what is said. */
    public Delivery part(long index) {
        return new Delivery(speaker, speed, new SplittableRandom(seed).nextLong() + index);
    }
}
