package dev.segue.text.prompt;

import java.util.List;

/**
 * One entry of a sequence. Sequences that begin with equal cells have equal keys and values there.
 *
 * @param view empty for a token, or else the key of the view that this is a row of
 * @param index the token's id, or the row's number
 * @param position where it stands in the model's time. The rows of a view may share one
 * @param scope whose sequence this is the first cell of, so that no other's begins like it; else empty
 */
public record Cell(String view, int index, int position, String scope) {
    public Cell(String view, int index, int position) {
        this(view, index, position, "");
    }

    public static Cell token(int id, int position) {
        return new Cell("", id, position);
    }

    public boolean isToken() {
        return view.isEmpty();
    }

    /** How many cells the two begin with alike. */
    public static int commonPrefix(List<Cell> one, List<Cell> other) {
        int length = 0;
        int limit = Math.min(one.size(), other.size());
        while (length < limit && one.get(length).equals(other.get(length))) {
            length++;
        }
        return length;
    }

    /** The most that {@code cells} can be cut to, up to {@code length}. Cuts go by position, so none is inside a view. */
    public static int cutAtOrBefore(List<Cell> cells, int length) {
        return length == cells.size() || cells.get(length).isToken()
                ? length
                : length - cells.get(length).index();
    }
}
