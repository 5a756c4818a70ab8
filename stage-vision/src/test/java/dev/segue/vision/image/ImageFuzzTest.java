package dev.segue.vision.image;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.protobuf.ByteString;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import dev.segue.vision.TestImages;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ImageFuzzTest {
    private static final Size VIEW = new Size(24, 16);

    static Stream<Arguments> seeds() {
        return Stream.of(
                        "exif-6.jpg exif-6.png exif-6.tiff exif-6.webp progressive.jpg cmyk.jpg transparent.gif animated.webp icon-16x16.png"
                                .split(" "))
                .map(name -> Arguments.of((Object) TestImages.image(name).toByteArray()));
    }

    @MethodSource("seeds")
    @FuzzTest
    void anyFileIsDecodedOrRefused(byte[] bytes) {
        try {
            assertThat(ImageFile.open(ByteString.copyFrom(bytes), 1 << 18, Stop.NEVER)
                            .decode(VIEW, Stop.NEVER)
                            .size())
                    .isEqualTo(VIEW);
        } catch (SegueException refused) {
            assertThat(refused.code())
                    .isIn(FailureCode.FAILURE_CODE_INVALID_REQUEST, FailureCode.FAILURE_CODE_UNSUPPORTED);
        }
    }
}
