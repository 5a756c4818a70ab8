package dev.segue.vision.backend.idefics3;

import dev.segue.vision.image.ImageFile;
import dev.segue.vision.image.Picture;
import dev.segue.vision.image.Stop;

/** How one picture is viewed: its tiles row by row, if it has any, and then the whole of it. */
public sealed interface Layout permits Grid, CloseUps {
    /** A tile's place, from 0. */
    record Place(int row, int column) {}

    String FENCE = "<fake_token_around_image>";

    int tiles();

    Place place(int tile);

    /** Decodes what the views are cut from. */
    Picture canvas(ImageFile file, Stop stop);

    Picture view(Picture canvas, int index, Stop stop);

    default int views() {
        return tiles() + 1;
    }

    /** The markup before a view. Line breaks open a view rather than close one, as two in a row are a single token. */
    default String before(int index) {
        if (index == tiles()) {
            return (index == 0 ? "" : "\n\n") + FENCE + "<global-img>";
        }
        Place place = place(index);
        String lineBreak = index > 0 && place.row() != place(index - 1).row() ? "\n" : "";
        return lineBreak + FENCE + "<row_" + (place.row() + 1) + "_col_" + (place.column() + 1) + ">";
    }

    default String after(int index) {
        return index == tiles() ? FENCE : "";
    }
}
