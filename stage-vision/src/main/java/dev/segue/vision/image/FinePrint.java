package dev.segue.vision.image;

import java.awt.Rectangle;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds lines of print in a picture that has been shrunk too far for them to be read. A line is then a thin, speckled band
 * with the same plain colour above and below it. Edges and textures in photos seldom are.
 */
public final class FinePrint {
    /** The picture is read in upright strips of this many pixels: a word or two. */
    private static final int STRIP = 16;

    /** A line must run through this many strips. */
    private static final int MIN_STRIPS = 2;

    /** The least difference within a row of a strip, out of 255, that is ink. */
    private static final int MIN_INK = 24;

    /** How often the brightness turns along a line in a strip, at least. A rule or an edge has no turns. */
    private static final int MIN_TURNS = 3;

    /** Between lines, a row varies by no more than this share of what it does in them. */
    private static final double PLAIN = 0.25;

    private final Picture picture;
    private final int maxHeight;

    private FinePrint(Picture picture, int maxHeight) {
        this.picture = picture;
        this.maxHeight = maxHeight;
    }

    /** The lines that are at most {@code maxHeight} pixels high, each with a strip to spare at both ends. */
    public static List<Rectangle> in(Picture picture, int maxHeight) {
        FinePrint reader = new FinePrint(picture, maxHeight);
        List<Rectangle> lines = new ArrayList<>();
        List<Rectangle> growing = new ArrayList<>();
        for (int left = 0; left + STRIP <= picture.size().width(); left += STRIP) {
            List<Rectangle> found = reader.bands(left);
            for (Rectangle line : growing) {
                found.stream()
                        .filter(band -> Math.abs(band.getCenterY() - line.getCenterY()) <= 2)
                        .findFirst()
                        .ifPresentOrElse(band -> band.add(line), () -> lines.add(line));
            }
            growing = found;
        }
        lines.addAll(growing);
        lines.removeIf(line -> line.width < MIN_STRIPS * STRIP);
        lines.forEach(line -> line.grow(STRIP, 1));
        return lines;
    }

    /** One row of a strip. */
    private record Row(int mean, int range, int turns) {}

    private List<Rectangle> bands(int left) {
        Row[] rows = new Row[picture.size().height()];
        for (int y = 0; y < rows.length; y++) {
            rows[y] = row(left, y);
        }
        List<Rectangle> bands = new ArrayList<>();
        for (int y = 1; y < rows.length - 1; y++) {
            Row ink = rows[y];
            if (ink.range() < MIN_INK || ink.turns() < MIN_TURNS) {
                continue;
            }
            int above = plainRow(rows, y, -1);
            int below = plainRow(rows, y, 1);
            if (above >= 0
                    && below >= 0
                    && below - above > 2
                    && below - above - 1 <= maxHeight
                    && standsOut(ink, rows[above], rows[below])) {
                bands.add(new Rectangle(left, above + 1, STRIP, below - above - 1));
                y = below;
            }
        }
        return bands;
    }

    /** The nearest in that direction; -1 if it is further than a line is high. */
    private int plainRow(Row[] rows, int from, int step) {
        for (int y = from + step; y >= 0 && y < rows.length && Math.abs(y - from) <= maxHeight; y += step) {
            if (rows[y].range() <= PLAIN * rows[from].range()) {
                return y;
            }
        }
        return -1;
    }

    private static boolean standsOut(Row ink, Row above, Row below) {
        int contrast = Math.abs(ink.mean() - (above.mean() + below.mean()) / 2);
        return 2 * contrast >= MIN_INK && 2 * Math.abs(above.mean() - below.mean()) <= contrast;
    }

    private Row row(int left, int y) {
        int sum = 0;
        int least = Integer.MAX_VALUE;
        int most = 0;
        int turns = 0;
        int direction = 0;
        int previous = grey(left, y);
        for (int x = left; x < left + STRIP; x++) {
            int grey = grey(x, y);
            sum += grey;
            least = Math.min(least, grey);
            most = Math.max(most, grey);
            if (4 * Math.abs(grey - previous) >= MIN_INK) {
                int sign = Integer.signum(grey - previous);
                turns += sign == -direction ? 1 : 0;
                direction = sign;
            }
            previous = grey;
        }
        return new Row(sum / STRIP, most - least, turns);
    }

    private int grey(int x, int y) {
        return (picture.sample(x, y, 0) + 2 * picture.sample(x, y, 1) + picture.sample(x, y, 2)) / 4;
    }
}
