package dev.segue.vision;

import com.google.protobuf.ByteString;
import dev.segue.kit.Call;
import dev.segue.proto.SegueException;
import dev.segue.v1.Image;
import dev.segue.v1.ImageDetail;
import dev.segue.vision.image.ImageFile;
import java.util.concurrent.CancellationException;

/** A call's picture, found to be within the limits. That takes only its header, so a refusal waits behind no compute. */
public record ImageRequest(ByteString bytes, ImageFile file, ImageDetail detail) {

    public static ImageRequest of(Image image, Call<?, ?> call, long maxInputBytes, long maxPixels) {
        ByteString bytes = image.getData();
        if (bytes.size() > maxInputBytes) {
            throw SegueException.invalid(
                    "max_input_bytes",
                    "The image has %d bytes, which exceeds max_input_bytes (%d)."
                            .formatted(bytes.size(), maxInputBytes));
        }
        try {
            return new ImageRequest(bytes, ImageFile.open(bytes, maxPixels, call::isStopped), image.getDetail());
        } catch (CancellationException e) {
            call.throwIfStopped();
            throw e;
        }
    }

    /** A name for this file's content as seen in {@code context}. */
    public String key(String context, Call<?, ?> call) {
        return ContentKey.of(bytes, context, call);
    }
}
