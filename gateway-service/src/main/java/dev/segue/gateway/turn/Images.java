package dev.segue.gateway.turn;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import dev.segue.v1.Image;

/** Names an image as a failure does. */
public final class Images {
    private Images() {}

    public static ByteString sha256(Image image) {
        return ByteString.copyFrom(Hashing.sha256()
                .hashBytes(image.getData().asReadOnlyByteBuffer())
                .asBytes());
    }
}
