package dev.segue.vision.backend.idefics3;

import dev.segue.vision.image.ImageFile;
import dev.segue.vision.image.Picture;
import dev.segue.vision.image.Size;
import dev.segue.vision.image.Stop;

/**
 * Tiles that cover a whole picture, as the checkpoint's processor cuts them.
 *
 * @param side the side of every view in pixels
 * @param scaled the size to which the checkpoint's processor scales the picture first
 */
public record Grid(int rows, int columns, int side, Size scaled) implements Layout {
    /** A single tile would only repeat the whole view, so it is left out. */
    @Override
    public int tiles() {
        return rows * columns == 1 ? 0 : rows * columns;
    }

    @Override
    public Place place(int tile) {
        return new Place(tile / columns, tile % columns);
    }

    /**
     * Decodes the picture and stretches it over the grid. On an axis where the processor's first step is coarser than the
     * grid, this takes that step too, so that the model sees the blur it was trained on; elsewhere one step does as well.
     */
    @Override
    public Picture canvas(ImageFile file, Stop stop) {
        Size canvas = new Size(columns * side, rows * side);
        Size first = new Size(Math.min(scaled.width(), canvas.width()), Math.min(scaled.height(), canvas.height()));
        return file.decode(first, stop).resized(canvas, stop);
    }

    @Override
    public Picture view(Picture canvas, int index, Stop stop) {
        Size square = new Size(side, side);
        return index < tiles()
                ? canvas.crop(index % columns * side, index / columns * side, square)
                : canvas.resized(square, stop);
    }
}
