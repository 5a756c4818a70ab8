package dev.segue.vision.image;

import java.util.Arrays;

/** A decoded picture: opaque, 8-bit RGB and never changed. */
public final class Picture implements PixelRows {
    private final Size size;
    private final byte[] rgb;

    Picture(Size size, byte[] rgb) {
        this.size = size;
        this.rgb = rgb;
    }

    public static Picture white(Size size) {
        byte[] rgb = new byte[Math.toIntExact(size.pixels() * CHANNELS)];
        Arrays.fill(rgb, (byte) 0xFF);
        return new Picture(size, rgb);
    }

    @Override
    public Size size() {
        return size;
    }

    /** From 0 to 255. Channel 0 is red. */
    public int sample(int x, int y, int channel) {
        return rgb[(y * size.width() + x) * CHANNELS + channel] & 0xFF;
    }

    public Picture resized(Size target, Stop stop) {
        return target.equals(size) ? this : Lanczos.resize(this, target, stop);
    }

    public Picture crop(int left, int top, Size part) {
        int rowBytes = part.width() * CHANNELS;
        byte[] cropped = new byte[rowBytes * part.height()];
        for (int y = 0; y < part.height(); y++) {
            System.arraycopy(rgb, ((top + y) * size.width() + left) * CHANNELS, cropped, y * rowBytes, rowBytes);
        }
        return new Picture(part, cropped);
    }

    @Override
    public void read(int y, byte[] row) {
        System.arraycopy(rgb, y * size.width() * CHANNELS, row, 0, size.width() * CHANNELS);
    }

    /** The pixels themselves, which the caller must not change. */
    public byte[] rgb() {
        return rgb;
    }
}
