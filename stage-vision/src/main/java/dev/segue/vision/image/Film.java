package dev.segue.vision.image;

import dev.segue.media.BadAudioException;
import dev.segue.media.VideoSampler;
import dev.segue.proto.SegueException;
import dev.segue.v1.EncodeResponse;
import dev.segue.v1.ImageDetail;
import dev.segue.v1.VideoFrames;
import dev.segue.v1.VideoSampling;

/** Turns a video into upright pictures. */
public final class Film {
    /** What one view of any model takes in. */
    private static final int MAX_SIDE = 768;

    private static final int MAX_FRAMES = 32;

    /** A decoder holds several frames at once, in the memory that is set aside for decoding one large picture. */
    private static final int FRAMES_IN_A_PICTURE = 12;

    private Film() {}

    /** For the thread that decodes pictures. */
    public static EncodeResponse sample(VideoSampling asked, long maxPixels, Stop stop) {
        try (var video = new VideoSampler(
                asked.getVideo().getData().asReadOnlyByteBuffer(), maxPixels / FRAMES_IN_A_PICTURE, stop::requested)) {
            VideoSampler.Uprighting turn = video.turn();
            var orientation = new Orientation(turn.swapped(), turn.mirroredX(), turn.mirroredY());
            VideoFrames.Builder frames = VideoFrames.newBuilder().setHasSound(video.hasSound());
            video.sample(Math.clamp(asked.getMaxFrames(), 1, MAX_FRAMES), MAX_SIDE, still -> {
                Picture upright =
                        orientation.apply(new Picture(new Size(still.width(), still.height()), still.rgb()), stop);
                frames.addFramesBuilder()
                        .setAtS(still.atS())
                        .getImageBuilder()
                        .setData(PictureWriter.JPEG.write(upright, stop))
                        .setDetail(ImageDetail.IMAGE_DETAIL_LOW);
            });
            return EncodeResponse.newBuilder().setFrames(frames).build();
        } catch (BadAudioException e) {
            // For a file of the wrong kind, the words are those for a recording.
            String why = String.valueOf(e.getMessage())
                    .replaceFirst(".*audio.*", "Its format is not known")
                    .replace("The recording", "The file");
            throw SegueException.invalid(
                    "video", "The video cannot be read. %s. Send MP4, MOV, WebM or Matroska.".formatted(why));
        }
    }
}
