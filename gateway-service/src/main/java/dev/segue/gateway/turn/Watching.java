package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.StageMethod;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Message;
import dev.segue.v1.Part;
import dev.segue.v1.Recording;
import dev.segue.v1.VideoFrame;
import dev.segue.v1.VideoFrames;
import dev.segue.v1.VideoSampling;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What comes first in a turn with videos: the vision stage samples each, and pictures and a recording take its place. */
record Watching(Lane lane, ValidRequest request, Allotment.Lease memory) {
    /** For each video. On a CPU, every frame costs a second or two. */
    static final int MAX_FRAMES = 8;

    /** The request without videos. {@code memory} grows by their frames. */
    ValidRequest run(TurnOptions.Goal goal) {
        Iterator<VideoSampling> videos = request.videos().iterator();
        GenerateRequest.Builder plain = request.request().toBuilder();
        for (Message.Builder message : plain.getConversationBuilder().getMessagesBuilderList()) {
            List<Part> parts = message.getPartsList().stream()
                    .flatMap(part -> part.hasVideo() ? watch(videos.next()).stream() : Stream.of(part))
                    .toList();
            message.clearParts().addAllParts(parts);
        }
        return new RequestRules(request.pipeline()).check(plain.build(), goal).in(request.voice());
    }

    private List<Part> watch(VideoSampling video) {
        VideoFrames.Builder seen = VideoFrames.newBuilder();
        lane.call(
                StageMethod.ENCODE,
                call -> {
                    call.hasWork(true);
                    call.send(EncodeRequest.newBuilder().setVideo(video).build());
                    call.endInput();
                    seen.mergeFrom(call.next().orElseThrow().getFrames());
                    call.finish();
                },
                _ -> true);
        memory.growOrClose(seen.build().getSerializedSize());

        List<Part> parts = new ArrayList<>();
        for (VideoFrame frame : seen.getFramesList()) {
            parts.add(text(String.format(Locale.ROOT, "\nThe video at %.1f s:", frame.getAtS())));
            parts.add(Part.newBuilder().setImage(frame.getImage()).build());
        }
        if (seen.getHasSound() && request.uses(StageRole.TRANSCRIBER)) {
            parts.add(text("\nThe video's sound: "));
            parts.add(Part.newBuilder()
                    .setRecording(
                            Recording.newBuilder().setFile(video.getVideo().getData()))
                    .build());
        }
        parts.add(text("\n"));
        return parts;
    }

    private static Part text(String text) {
        return Part.newBuilder().setText(text).build();
    }
}
