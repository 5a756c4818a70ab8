package dev.segue.vision.image;

/** Opaque 8-bit RGB pixels that can be read a row at a time. */
interface PixelRows {
    int CHANNELS = 3;

    Size size();

    /** Fills the start of {@code rgb} with row {@code y}: red, green and blue for each pixel in turn. */
    void read(int y, byte[] rgb);
}
