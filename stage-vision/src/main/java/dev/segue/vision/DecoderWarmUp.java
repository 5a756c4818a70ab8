package dev.segue.vision;

import com.google.protobuf.ByteString;
import dev.segue.vision.image.ImageFile;
import dev.segue.vision.image.Picture;
import dev.segue.vision.image.PictureWriter;
import dev.segue.vision.image.Size;
import dev.segue.vision.image.Stop;

/** Takes the picture decoders through the JIT before the first caller does. */
public final class DecoderWarmUp {
    /** Enough rows for their loops to be compiled, in a few tens of milliseconds. */
    private static final Size SIZE = new Size(160, 320);

    private DecoderWarmUp() {}

    public static void run() {
        for (PictureWriter writer : PictureWriter.values()) {
            ByteString file = writer.write(Picture.white(SIZE), Stop.NEVER);
            ImageFile.open(file, SIZE.pixels(), Stop.NEVER).decode(SIZE.within(300), Stop.NEVER);
        }
    }
}
