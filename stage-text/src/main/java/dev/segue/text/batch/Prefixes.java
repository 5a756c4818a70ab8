package dev.segue.text.batch;

import dev.segue.text.prompt.Cell;
import java.util.List;

/**
 * What computed cells are good for.
 *
 * @param rewinds whether they can be cut back. If not, they serve only a prompt that begins with them all
 */
record Prefixes(boolean rewinds) {
    /** How many of {@code wanted} can be had from {@code held}, if that is more than {@code known}; else 0. */
    int usable(List<Cell> held, List<Cell> wanted, int known) {
        // Most candidates share just the opening that is known, and one comparison shows it.
        if (known >= Math.min(held.size(), wanted.size()) || !held.get(known).equals(wanted.get(known))) {
            return 0;
        }
        int common = Cell.cutAtOrBefore(wanted, Cell.commonPrefix(held, wanted));
        return common > known && (rewinds || common == held.size()) ? common : 0;
    }

    /** Whether {@code held} serves every prompt that {@code other} would, which must have cells. */
    boolean covers(List<Cell> held, List<Cell> other) {
        return (rewinds ? held.size() >= other.size() : held.size() == other.size())
                && held.get(other.size() - 1).equals(other.getLast())
                && Cell.commonPrefix(held, other) == other.size();
    }
}
