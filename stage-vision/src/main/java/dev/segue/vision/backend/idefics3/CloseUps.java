package dev.segue.vision.backend.idefics3;

import dev.segue.vision.image.ImageFile;
import dev.segue.vision.image.Picture;
import dev.segue.vision.image.Size;
import dev.segue.vision.image.Stop;
import java.awt.Rectangle;
import java.util.ArrayList;
import java.util.List;

/**
 * Tiles for only those parts of a picture that hold fine print. Their grid is centred on the print, so that a line which
 * fits one tile is not cut in two.
 *
 * @param left where the grid begins on the canvas
 */
record CloseUps(List<Place> places, int left, int top, int side, Size size) implements Layout {
    /** {@code print}, which is not empty, is on a canvas of {@code size}. */
    static CloseUps over(List<Rectangle> print, int side, Size size) {
        Rectangle all = print.stream().reduce(Rectangle::union).orElseThrow();
        int columns = Math.ceilDiv(all.width, side);
        int rows = Math.ceilDiv(all.height, side);
        int left = begin(all.x + all.width / 2, columns * side, size.width());
        int top = begin(all.y + all.height / 2, rows * side, size.height());
        List<Place> places = new ArrayList<>();
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                Rectangle tile = new Rectangle(left + column * side, top + row * side, side, side);
                if (print.stream().anyMatch(tile::intersects)) {
                    places.add(new Place(row, column));
                }
            }
        }
        return new CloseUps(places, left, top, side, size);
    }

    private static int begin(int middle, int length, int canvasLength) {
        return Math.clamp(middle - length / 2L, 0, Math.max(0, canvasLength - length));
    }

    @Override
    public int tiles() {
        return places.size();
    }

    @Override
    public Place place(int tile) {
        return places.get(tile);
    }

    @Override
    public Picture canvas(ImageFile file, Stop stop) {
        return file.decode(size, stop);
    }

    /** A tile that would stick out of the canvas overlaps its neighbour instead. */
    @Override
    public Picture view(Picture canvas, int index, Stop stop) {
        Size square = new Size(side, side);
        return index == tiles()
                ? canvas.resized(square, stop)
                : canvas.crop(
                        Math.min(left + place(index).column() * side, size.width() - side),
                        Math.min(top + place(index).row() * side, size.height() - side),
                        square);
    }
}
