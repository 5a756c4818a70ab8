package dev.segue.vision.backend.idefics3;

import dev.segue.v1.ImageDetail;
import dev.segue.vision.image.FinePrint;
import dev.segue.vision.image.Picture;
import dev.segue.vision.image.Size;
import java.awt.Rectangle;
import java.util.List;
import java.util.Optional;

/**
 * Chooses a picture's grid.
 *
 * @param tiledSide the long side to which the checkpoint's processor scales a picture before it tiles it
 */
public record Tiler(int viewSide, int tiledSide, int maxTiles) {
    /** A phone's screen is about 2.2 times as long as it is wide, and reads well in one view. A scrolled page does not. */
    private static final int LONG_ASPECT = 3;

    /** A picture that one view shrinks by no more than this loses too little to be worth more. */
    private static final int TOLERATED_SHRINK = 2;

    /** Print whose lines come to fewer pixels than this in the whole view is misread there. */
    private static final int LEGIBLE_HEIGHT = 9;

    /** Whether one view loses enough of the picture for {@link #forPrint} to be worth asking. */
    public boolean mayHidePrint(Size picture, ImageDetail detail) {
        return detail == ImageDetail.IMAGE_DETAIL_UNSPECIFIED
                && maxTiles > 0
                && !isLong(picture)
                && 2 * picture.longSide() > 3 * viewSide;
    }

    /** Tiles for any fine print. It is looked for in the whole view, which is needed anyway, so a photo waits no longer. */
    public Optional<Layout> forPrint(Size picture, Picture wholeView) {
        // The view is a square, so it shrinks a wide picture's lines less in height than in length.
        int maxHeight = Math.ceilDiv(LEGIBLE_HEIGHT * picture.longSide(), picture.height());
        Size scaled = scale(picture, tiledSide);
        Size canvas = new Size(Math.max(viewSide, scaled.width()), Math.max(viewSide, scaled.height()));
        List<Rectangle> print = FinePrint.in(wholeView, maxHeight).stream()
                .map(line -> new Rectangle(
                                line.x * canvas.width() / viewSide,
                                line.y * canvas.height() / viewSide,
                                line.width * canvas.width() / viewSide,
                                line.height * canvas.height() / viewSide)
                        .intersection(new Rectangle(canvas.width(), canvas.height())))
                .toList();
        if (print.isEmpty()) {
            return Optional.empty();
        }
        CloseUps closeUps = CloseUps.over(print, viewSide, canvas);
        Grid all = asProcessor(picture);
        return Optional.of(closeUps.tiles() < all.tiles() ? closeUps : all);
    }

    public Grid grid(Size picture, ImageDetail detail) {
        return switch (detail) {
            case IMAGE_DETAIL_HIGH -> asProcessor(picture);
            case IMAGE_DETAIL_LOW -> whole(picture);
            case IMAGE_DETAIL_UNSPECIFIED, UNRECOGNIZED -> isLong(picture) ? strip(picture) : whole(picture);
        };
    }

    private boolean isLong(Size picture) {
        return picture.longSide() >= LONG_ASPECT * picture.shortSide()
                && picture.longSide() > TOLERATED_SHRINK * viewSide;
    }

    /** One line of tiles, which is the processor's own grid for anything four times as long as it is wide. */
    private Grid strip(Size picture) {
        return laidOut(
                scale(picture, tiledSide), Math.max(1, Math.min(maxTiles, Math.ceilDiv(tiledSide, viewSide))), 1);
    }

    /** The processor's grid; or, if that has too many tiles, the one that it gives at a smaller scale. */
    private Grid asProcessor(Size picture) {
        for (int side = tiledSide; side > viewSide; side -= viewSide) {
            Size scaled = scale(picture, side);
            int along = Math.ceilDiv(side, viewSide);
            int across = Math.max(1, Math.ceilDiv(shortSideAt(scaled, along * viewSide), viewSide));
            if (along * across <= maxTiles) {
                return laidOut(scaled, along, across);
            }
        }
        return whole(picture);
    }

    private Grid whole(Size picture) {
        return laidOut(scale(picture, tiledSide), 1, 1);
    }

    private Grid laidOut(Size scaled, int along, int across) {
        return scaled.width() >= scaled.height()
                ? new Grid(across, along, viewSide, scaled)
                : new Grid(along, across, viewSide, scaled);
    }

    /** The processor's first step, which leaves the short side even. */
    private static Size scale(Size picture, int longSide) {
        int exact = shortSideAt(picture, longSide);
        int even = Math.max(1, exact + exact % 2);
        return picture.width() >= picture.height() ? new Size(longSide, even) : new Size(even, longSide);
    }

    /** In the processor's own floating-point steps, since a last digit can decide a row of tiles. */
    private static int shortSideAt(Size size, int longSide) {
        double aspect = (double) size.width() / size.height();
        return (int) (size.width() >= size.height() ? longSide / aspect : longSide * aspect);
    }
}
