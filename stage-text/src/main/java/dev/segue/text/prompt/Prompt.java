package dev.segue.text.prompt;

import dev.segue.v1.ImageView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What the model reads.
 *
 * @param views those among the cells, by key
 * @param forks the lengths, in rising order, at which a later prompt is likely to part from this one
 * @param nextPosition that of the token which follows
 * @param opensReasoning whether it ends inside the model's reasoning
 */
public record Prompt(
        List<Cell> cells, Map<String, ImageView> views, List<Integer> forks, int nextPosition, boolean opensReasoning) {
    public static final Prompt EMPTY = new Prompt(List.of(), Map.of(), List.of(), 0, false);

    public Prompt {
        cells = List.copyOf(cells);
        views = Map.copyOf(views);
        forks = List.copyOf(forks);
    }

    public int size() {
        return cells.size();
    }

    /** The same, with no more than its first {@code sharedCells} in common with any prompt of another scope. */
    public Prompt within(String scope, int sharedCells) {
        if (sharedCells >= cells.size()) {
            return this;
        }
        List<Cell> marked = new ArrayList<>(cells);
        Cell first = cells.get(sharedCells);
        marked.set(sharedCells, new Cell(first.view(), first.index(), first.position(), scope));
        return new Prompt(marked, views, forks, nextPosition, opensReasoning);
    }

    public Prompt followedBy(List<Integer> tokens) {
        List<Cell> longer = new ArrayList<>(cells);
        tokens.forEach(id -> longer.add(Cell.token(id, nextPosition + longer.size() - cells.size())));
        return new Prompt(longer, views, forks, nextPosition + tokens.size(), opensReasoning);
    }
}
