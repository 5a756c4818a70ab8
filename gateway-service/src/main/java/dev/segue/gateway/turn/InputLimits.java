package dev.segue.gateway.turn;

import com.google.protobuf.ByteString;
import dev.segue.deployment.backend.Limits;
import dev.segue.gateway.turn.ValidRequest.Placed;
import dev.segue.proto.SegueException;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Image;
import dev.segue.v1.Message;
import dev.segue.v1.Recording;
import dev.segue.v1.Sampling;
import dev.segue.v1.ToolCall;
import dev.segue.v1.Video;
import java.util.List;

/** Holds what a request brings to the limits of the stage that will take it. */
final class InputLimits {
    private InputLimits() {}

    static void checkText(GenerateRequest request, Limits limits) {
        long bytes = (long) request.getPromptBytes().size()
                + request.getSayBytes().size()
                + request.getFormat().getSerializedSize();
        for (Message message : request.getConversation().getMessagesList()) {
            bytes += message.getPartsList().stream()
                    .mapToLong(part -> part.getTextBytes().size())
                    .sum();
            bytes += message.getToolCallsList().stream()
                    .mapToLong(ToolCall::getSerializedSize)
                    .sum();
        }
        checkTextBytes(bytes, limits);
    }

    static void checkTokenCap(Sampling sampling, Limits limits) {
        if (sampling.hasMaxNewTokens() && sampling.getMaxNewTokens() == 0) {
            throw SegueException.invalid("max_new_tokens", "The reply's token cap must be at least 1.");
        }
        atMost(
                "max_new_tokens",
                "The request asks for up to %d tokens",
                Integer.toUnsignedLong(sampling.getMaxNewTokens()),
                limits.maxNewTokens());
    }

    static void checkImages(List<Placed<Image>> images, Limits limits) {
        atMost("max_images", "The request has %d images", images.size(), limits.maxImages());
        images.forEach(image -> checkFile("An image", image.media().getData(), limits));
    }

    /** Returns how many frames each has room for. */
    static int checkVideos(List<Video> videos, int images, Limits limits) {
        atMost("max_images", "The request has %d images and videos", images + videos.size(), limits.maxImages());
        videos.forEach(video -> checkFile("A video", video.getData(), limits));
        return (limits.maxImages() - images) / videos.size();
    }

    static void checkRecordings(List<Placed<Recording>> recordings, Limits limits) {
        for (Placed<Recording> placed : recordings) {
            Recording recording = placed.media();
            checkFile("A recording", recording.hasPcm() ? recording.getPcm().getData() : recording.getFile(), limits);
            checkTextBytes(recording.getPromptBytes().size(), limits);
        }
    }

    private static void checkTextBytes(long bytes, Limits limits) {
        atMost("max_text_bytes", "The request has %d bytes of text", bytes, limits.maxTextBytes());
    }

    private static void checkFile(String kind, ByteString data, Limits limits) {
        if (data.isEmpty()) {
            throw SegueException.invalid("file", kind + " is empty.");
        }
        atMost("max_input_bytes", kind + " has %d bytes", data.size(), limits.maxInputBytes());
    }

    private static void atMost(String limitName, String finding, long value, long limit) {
        if (value > limit) {
            throw SegueException.invalid(
                    limitName, finding.formatted(value) + ", over the limit %s of %d.".formatted(limitName, limit));
        }
    }
}
