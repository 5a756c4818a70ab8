package dev.segue.vision.backend.pixels;

import com.google.protobuf.ByteString;
import dev.segue.deployment.backend.Limits;
import dev.segue.kit.Call;
import dev.segue.kit.ComputeQueue;
import dev.segue.kit.Stage;
import dev.segue.kit.StageFacts;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Abilities;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.EncodeResponse;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.Image;
import dev.segue.vision.ImageRequest;
import dev.segue.vision.image.Film;
import dev.segue.vision.image.ImageFile;
import dev.segue.vision.image.PictureWriter;
import dev.segue.vision.image.Size;
import dev.segue.vision.image.Stop;

/**
 * Serves pictures upright, opaque and bounded, for a thinker that has its own encoder. Each is written anew, so that no
 * metadata, such as where a photo was taken, reaches another server.
 */
final class PixelsStage implements Stage<EncodeRequest, EncodeResponse> {
    /** Up to here even a photograph makes a PNG of about 1 MB at most, and drawings and text stay exact. */
    private static final long MAX_LOSSLESS_PIXELS = 500_000;

    private final PixelsBackend backend;
    private final Limits limits;
    private final ComputeQueue compute = new ComputeQueue("vision");

    PixelsStage(PixelsBackend backend, Limits limits) {
        this.backend = backend;
        this.limits = limits;
    }

    @Override
    public void serve(Call<EncodeRequest, EncodeResponse> call) {
        EncodeRequest asked = call.receive();
        if (asked.hasVideo()) {
            call.send(compute.run(call, () -> Film.sample(asked.getVideo(), backend.maxPixels(), call::isStopped)));
            return;
        }
        ImageRequest request = ImageRequest.of(asked.getImage(), call, limits.maxInputBytes(), backend.maxPixels());
        ByteString upright = compute.run(call, () -> redraw(request.file(), call::isStopped));
        call.send(EncodeResponse.newBuilder()
                .setUpright(Image.newBuilder().setData(upright).setDetail(request.detail()))
                .build());
    }

    private ByteString redraw(ImageFile file, Stop stop) {
        Size size = file.size().within(backend.maxSide());
        PictureWriter writer =
                file.isJpeg() || size.pixels() > MAX_LOSSLESS_PIXELS ? PictureWriter.JPEG : PictureWriter.PNG;
        return writer.write(file.decode(size, stop), stop);
    }

    @Override
    public StageMethod<EncodeRequest, EncodeResponse> method() {
        return StageMethod.ENCODE;
    }

    @Override
    public StageFacts facts() {
        return new StageFacts(
                ExecutionPlan.newBuilder()
                        .setRequestedDevice("cpu")
                        .setObservedDevice("cpu")
                        .putLimits("max_side", backend.maxSide())
                        .putLimits("max_pixels", backend.maxPixels())
                        .build(),
                Abilities.newBuilder()
                        .setModelFingerprint(backend.name() + "-" + backend.maxSide())
                        .build(),
                0);
    }

    @Override
    public void close() {
        compute.close();
    }
}
