package dev.segue.vision.image;

import static dev.segue.vision.image.JpegBlockMeans.BLOCK;

import com.google.protobuf.ByteString;

/**
 * Decodes a JPEG with the JDK's libjpeg; or a progressive one from its block means, when those are detail enough or
 * libjpeg would need more than {@code allowedBytes}.
 */
record JpegDecoder(ByteString file, JpegLayout layout, Decoder whole, long allowedBytes) implements Decoder {
    /** With fewer, a block's edges would show in a small picture, which is quick to decode in full anyway. */
    private static final long MIN_PIXELS_FOR_MEANS = 4_000_000;

    static JpegDecoder open(ByteString file, long allowedBytes, Stop stop) {
        JpegLayout layout = JpegLayout.read(file, stop);
        Decoder whole = ImageIoDecoder.open(ImageFormat.JPEG, layout.withoutProfile(), layout.orientation(), stop);
        return new JpegDecoder(file, layout, whole, allowedBytes);
    }

    @Override
    public Size size() {
        return whole.size();
    }

    @Override
    public Orientation orientation() {
        return whole.orientation();
    }

    @Override
    public long workingBytes() {
        return layout.hasBlockMeans() ? Math.min(allowedBytes, layout.workingBytes()) : layout.workingBytes();
    }

    @Override
    public Picture decode(Size target, Stop stop) {
        boolean enough = size().pixels() >= MIN_PIXELS_FOR_MEANS
                && size().width() >= BLOCK * target.width()
                && size().height() >= BLOCK * target.height();
        return layout.hasBlockMeans() && (enough || layout.workingBytes() > allowedBytes)
                ? Lanczos.resize(blockMeans(stop), target, stop)
                : whole.decode(target, stop);
    }

    PixelRows blockMeans(Stop stop) {
        try {
            return new JpegBlockMeans(file.asReadOnlyByteBuffer().slice(), layout.frame(), layout.segments(), stop);
        } catch (IndexOutOfBoundsException e) {
            throw ImageFormat.JPEG.damaged("it ends early");
        }
    }
}
