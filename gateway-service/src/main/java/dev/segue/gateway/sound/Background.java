package dev.segue.gateway.sound;

import com.google.common.primitives.Doubles;
import java.util.Arrays;

/** The quietest that a microphone has lately been. Only what rises above that is worth a model's time. */
final class Background {
    /** Two seconds, in which speech always dips. */
    private static final int FRAMES = 64;

    /** Rumble swings widely from frame to frame and hiss does not, so the treble alone is given a narrower margin. */
    private static final double MARGIN_DB = 9;

    private static final double TREBLE_MARGIN_DB = 4;

    private final double[] levelsDb = new double[FRAMES];
    private final double[] treblesDb = new double[FRAMES];
    private int next;

    Background() {
        Arrays.fill(levelsDb, Double.NEGATIVE_INFINITY);
        Arrays.fill(treblesDb, Double.NEGATIVE_INFINITY);
    }

    /** Takes the next frame. */
    boolean isExceededBy(float[] frame, double levelDb) {
        float[] slopes = new float[frame.length - 1];
        for (int i = 0; i < slopes.length; i++) {
            slopes[i] = frame[i + 1] - frame[i];
        }
        double trebleDb = Reel.levelDb(slopes);
        levelsDb[next] = levelDb;
        treblesDb[next] = trebleDb;
        next = (next + 1) % FRAMES;
        return levelDb > Doubles.min(levelsDb) + MARGIN_DB || trebleDb > Doubles.min(treblesDb) + TREBLE_MARGIN_DB;
    }
}
