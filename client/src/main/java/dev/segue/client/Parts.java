package dev.segue.client;

import com.google.protobuf.ByteString;
import dev.segue.v1.Image;
import dev.segue.v1.ImageDetail;
import dev.segue.v1.Part;
import dev.segue.v1.Pcm;
import dev.segue.v1.Recording;
import dev.segue.v1.Video;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The pieces of a message. A file is sent as it is, and the mesh tells its format from its bytes. */
public final class Parts {
    private Parts() {}

    public static Part text(String text) {
        return Part.newBuilder().setText(text).build();
    }

    public static Part image(Path file) throws IOException {
        return image(Files.readAllBytes(file));
    }

    public static Part image(byte[] file) {
        return image(file, ImageDetail.IMAGE_DETAIL_UNSPECIFIED);
    }

    public static Part image(byte[] file, ImageDetail detail) {
        return Part.newBuilder()
                .setImage(Image.newBuilder().setData(ByteString.copyFrom(file)).setDetail(detail))
                .build();
    }

    public static Part video(Path file) throws IOException {
        return video(Files.readAllBytes(file));
    }

    public static Part video(byte[] file) {
        return Part.newBuilder()
                .setVideo(Video.newBuilder().setData(ByteString.copyFrom(file)))
                .build();
    }

    public static Part recording(Path file) throws IOException {
        return recording(Files.readAllBytes(file));
    }

    public static Part recording(byte[] file) {
        return Part.newBuilder()
                .setRecording(Recording.newBuilder().setFile(ByteString.copyFrom(file)))
                .build();
    }

    /** A recording as bare samples: mono, signed 16-bit, little-endian. */
    public static Part pcm(byte[] samples, int sampleRateHz) {
        Pcm.Builder pcm = Pcm.newBuilder().setData(ByteString.copyFrom(samples)).setSampleRateHz(sampleRateHz);
        return Part.newBuilder()
                .setRecording(Recording.newBuilder().setPcm(pcm))
                .build();
    }
}
