package dev.segue.text.prompt;

import dev.segue.v1.ImageView;
import java.lang.foreign.MemorySegment;

/** Where a view's rows stand, and what they hold. */
public final class ViewRows {
    /** A row has a position on each of these: t, y, x and z. Only the first counts unless the model is multi-axis. */
    public static final int AXES = 4;

    private ViewRows() {}

    /** The position on one axis of the row that {@code cell} is. */
    public static int position(ImageView view, Cell cell, int axis) {
        if (!view.hasPositions()) {
            return cell.position();
        }
        int at = cell.index() * AXES + axis;
        int start = view.getPositions().getAbsolute(at) ? 0 : cell.position() - offset(view, cell.index());
        return start + view.getPositions().getValues(at);
    }

    /** Copies one row's floats. */
    public static void copy(ImageView view, int row, MemorySegment into) {
        int bytes = Math.toIntExact(into.byteSize());
        view.getEmbeddings().substring(row * bytes, (row + 1) * bytes).copyTo(into.asByteBuffer());
    }

    /** How far a row stands from the view's start, in time. */
    static int offset(ImageView view, int row) {
        return view.hasPositions() ? view.getPositions().getValues(row * AXES) : row;
    }

    /** How far the view moves the position. */
    static int span(ImageView view) {
        return view.hasPositions() ? view.getPositions().getSpan() : view.getTokens();
    }
}
