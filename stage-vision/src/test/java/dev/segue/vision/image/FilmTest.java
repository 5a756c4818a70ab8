package dev.segue.vision.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.segue.media.Wav;
import dev.segue.proto.SegueException;
import dev.segue.v1.Video;
import dev.segue.v1.VideoFrame;
import dev.segue.v1.VideoFrames;
import dev.segue.v1.VideoSampling;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each video lasts 4 s. Its upper half is red and then blue, and its lower half is white. */
class FilmTest {
    @ParameterizedTest
    @CsvSource({"red-then-blue.mp4, true", "streamed.webm, false"})
    void framesComeFromAllOverAtMostOneASecond(String name, boolean hasSound) throws IOException {
        VideoFrames seen = sample(file(name), 8, 128_000_000);

        assertThat(seen.getFramesList())
                .map(frame -> Math.round(10 * frame.getAtS()))
                .containsExactly(5L, 15L, 25L, 35L);
        assertThat(seen.getFramesList())
                .map(frame -> colour(frame, 4, 4))
                .containsExactly("red", "red", "blue", "blue");
        assertThat(seen.getHasSound()).isEqualTo(hasSound);
        assertThat(sample(file(name), 2, 128_000_000).getFramesList())
                .map(frame -> Math.round(10 * frame.getAtS()) + colour(frame, 4, 4))
                .containsExactly("10red", "30blue");
    }

    @Test
    void aPhonesRotationIsApplied() throws IOException {
        VideoFrame frame = sample(file("turned-clockwise.mov"), 4, 128_000_000).getFrames(0);

        assertThat(List.of(colour(frame, 4, 90), colour(frame, 60, 90))).containsExactly("white", "red");
    }

    @Test
    void whatIsNoVideoOrTooLargeIsRefusedWithTheCause() throws IOException {
        ByteString video = file("red-then-blue.mp4");
        Map.of(
                        "format is not known",
                        ByteString.copyFromUtf8("Just some words."),
                        "no video track",
                        ByteString.copyFrom(Wav.file(new byte[8000], 8000)),
                        "cannot be read",
                        video.substring(0, 2000))
                .forEach((cause, bytes) -> assertThatThrownBy(() -> sample(bytes, 8, 128_000_000))
                        .isInstanceOf(SegueException.class)
                        .hasMessageContaining(cause));
        assertThatThrownBy(() -> sample(video, 8, 12_000)).hasMessageContaining("96 by 64 pixels");
    }

    private static VideoFrames sample(ByteString file, int frames, long maxPixels) {
        return Film.sample(
                        VideoSampling.newBuilder()
                                .setVideo(Video.newBuilder().setData(file))
                                .setMaxFrames(frames)
                                .build(),
                        maxPixels,
                        () -> false)
                .getFrames();
    }

    private static ByteString file(String name) throws IOException {
        try (InputStream in = FilmTest.class.getResourceAsStream("/video/" + name)) {
            return ByteString.readFrom(in);
        }
    }

    private static String colour(VideoFrame frame, int x, int y) {
        ImageFile file = ImageFile.open(frame.getImage().getData(), 1_000_000, () -> false);
        Picture picture = file.decode(file.size(), () -> false);
        return picture.sample(x, y, 1) > 200
                ? "white"
                : picture.sample(x, y, 0) > 200 ? "red" : picture.sample(x, y, 2) > 200 ? "blue" : "other";
    }
}
