package dev.segue.text.prompt;

import dev.segue.proto.SegueException;
import dev.segue.v1.Fill;
import dev.segue.v1.ImageView;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request's prompt while its fills arrive. For one thread. */
public final class Draft {
    private final Places places;
    private final Supplier<String> template;
    private final Supplier<Cells> newCells;
    private final boolean lastMayGrow;

    /** The template's output, which only a recording's first fill changes. */
    private @Nullable String rendered;

    Draft(Places places, Supplier<String> template, Supplier<Cells> newCells, boolean lastMayGrow) {
        this.lastMayGrow = lastMayGrow;
        this.places = places;
        this.template = template;
        this.newCells = newCells;
    }

    public void fill(Fill fill) {
        if (places.fill(fill)) {
            rendered = null;
        }
    }

    public boolean isComplete() {
        return places.isComplete();
    }

    /** Refuses if a place is still empty. */
    public Prompt whole() {
        places.requireComplete();
        return known();
    }

    /** The prompt up to the first thing that is missing from it. One that is too long already is refused. */
    public Prompt known() {
        if (rendered == null) {
            rendered = template.get();
        }
        int pending = rendered.indexOf(Markup.PENDING);
        String markup = pending < 0 ? rendered : rendered.substring(0, pending);
        Cells cells = newCells.get();
        int at = 0;
        for (List<ImageView> medium : places.media()) {
            int mark = markup.indexOf(Markup.MEDIA, at);
            if (mark < 0 && pending < 0) {
                throw SegueException.unsupported(
                        "image", "The model's chat template leaves out a picture or a recording.");
            }
            if (mark < 0) {
                break;
            }
            cells.addMarkup(markup.substring(at, mark));
            medium.forEach(cells::addView);
            if (!Places.isWhole(medium)) {
                return cells.leadingPart();
            }
            at = mark + 1;
        }
        cells.addMarkup(markup.substring(at));
        return pending < 0 ? cells.whole(lastMayGrow) : cells.leadingPart();
    }
}
