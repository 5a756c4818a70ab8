package dev.segue.vision.backend.pixels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.segue.deployment.plan.StagePlan;
import dev.segue.harness.StageHarness;
import dev.segue.kit.StageContext;
import dev.segue.vision.TestImages;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import javax.imageio.ImageIO;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PixelsStageTest {
    /** The last figure is the green of the upright picture's top left corner. */
    @ParameterizedTest
    @CsvSource({
        "exif-6.jpg,160,96,30",
        "lossy.webp,160,96,30",
        "icon-16x16.png,16,16,30",
        "text-transparent-rgba.png,160,80,255"
    })
    void aPictureComesBackUprightOpaqueAndBounded(String name, int width, int height, int green) throws IOException {
        PixelsBackend backend = new PixelsBackend(160, 1_000_000);
        StageContext context = StageContext.of(StagePlan.unbudgeted(1, backend, 1));
        try (var stage = new StageHarness<>(
                context, new PixelsStage(backend, context.plan().limits()))) {
            var file = stage.open()
                    .send(TestImages.request(name))
                    .rest()
                    .getFirst()
                    .getUpright()
                    .getData();

            BufferedImage picture = ImageIO.read(file.newInput());
            assertThat(picture.getWidth()).isEqualTo(width);
            assertThat(picture.getHeight()).isEqualTo(height);
            assertThat(picture.getColorModel().hasAlpha()).isFalse();
            assertThat(new Color(picture.getRGB(2, 2)).getGreen()).isCloseTo(green, within(8));
            assertThat(file.toStringUtf8()).doesNotContain("Exif");
        }
    }
}
