package dev.segue.vision.backend.idefics3;

import com.google.protobuf.ByteString;
import dev.segue.models.onnx.RunControl;
import dev.segue.vision.image.Picture;

/** Turns one view into embeddings. For one thread at a time. */
public interface ViewEncoder extends AutoCloseable {
    /** How many embeddings a view has. */
    int tokens();

    /**
     * Returns {@link #tokens()} rows of little-endian float32.
     *
     * @throws java.util.concurrent.CancellationException soon after {@code control} is terminated
     */
    ByteString encode(Picture view, RunControl control);

    @Override
    void close();
}
