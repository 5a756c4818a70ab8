package dev.segue.vision.backend.idefics3;

import static dev.segue.v1.ImageDetail.IMAGE_DETAIL_HIGH;
import static dev.segue.v1.ImageDetail.IMAGE_DETAIL_LOW;
import static dev.segue.v1.ImageDetail.IMAGE_DETAIL_UNSPECIFIED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.vision.TestImages;
import dev.segue.vision.image.ImageFile;
import dev.segue.vision.image.Size;
import dev.segue.vision.image.Stop;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class TilerTest {
    private final Tiler tiler = new Tiler(512, 2048, 16);

    @Test
    void gridsAndMarkupAreTheProcessors() {
        JsonNode reference = TestImages.json("reference/grids.json");

        assertThat(markup(tiler.grid(new Size(451, 300), IMAGE_DETAIL_UNSPECIFIED)))
                .isEqualTo(reference.path("one_view").asString());
        assertThat(reference.path("tiled").properties()).hasSizeGreaterThan(20).allSatisfy(entry -> {
            String[] sides = entry.getKey().split("x", 2);
            Size size = new Size(Integer.parseInt(sides[0]), Integer.parseInt(sides[1]));
            assertThat(markup(tiler.grid(size, IMAGE_DETAIL_HIGH)))
                    .isEqualTo(entry.getValue().asString());
        });
    }

    @ParameterizedTest
    @CsvSource({"4000,3000,1,1", "1170,2532,1,1", "300,20,1,1", "1080,12000,4,1", "1000,3200,4,1", "9000,1500,1,4"})
    void onlyALongPictureIsTiledUnasked(int width, int height, int rows, int columns) {
        assertThat(tiler.grid(new Size(width, height), IMAGE_DETAIL_UNSPECIFIED))
                .extracting(Grid::rows, Grid::columns)
                .containsExactly(rows, columns);
        assertThat(tiler.grid(new Size(width, height), IMAGE_DETAIL_LOW).views())
                .isOne();
    }

    @ParameterizedTest
    @CsvSource({"12,12,4", "11,9,4", "8,4,4", "3,0,3", "1,0,0", "0,0,0"})
    void theScaleDropsUntilTheTilesAreWithinTheLimit(int maxTiles, int photoTiles, int pageTiles) {
        Tiler limited = new Tiler(512, 2048, maxTiles);

        assertThat(limited.grid(new Size(4000, 3000), IMAGE_DETAIL_HIGH).tiles())
                .isEqualTo(photoTiles);
        assertThat(limited.grid(new Size(1080, 12000), IMAGE_DETAIL_UNSPECIFIED).tiles())
                .isEqualTo(pageTiles);
    }

    @ParameterizedTest
    @CsvSource({
        "print-one-line.png, 1",
        "print-corners-dark.jpg, 2",
        "print-full-page.png, 12",
        "print-headline.png, 0",
        "print-none.jpg, 0"
    })
    void finePrintGetsTilesWhereItIs(String name, int tiles) {
        ImageFile file = ImageFile.open(TestImages.image(name), Long.MAX_VALUE >> 8, Stop.NEVER);
        Grid whole = tiler.grid(file.size(), IMAGE_DETAIL_UNSPECIFIED);

        assertThat(tiler.mayHidePrint(file.size(), IMAGE_DETAIL_UNSPECIFIED)).isTrue();
        assertThat(tiler.mayHidePrint(file.size(), IMAGE_DETAIL_LOW)).isFalse();
        assertThat(tiler.forPrint(file.size(), whole.canvas(file, Stop.NEVER))
                        .orElse(whole)
                        .tiles())
                .isEqualTo(tiles);
    }

    private static String markup(Grid grid) {
        return IntStream.range(0, grid.views())
                .mapToObj(index -> grid.before(index) + "<image>" + grid.after(index))
                .collect(Collectors.joining());
    }
}
