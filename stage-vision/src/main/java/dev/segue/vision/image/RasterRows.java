package dev.segue.vision.image;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;

/**
 * Reads whatever ImageIO decoded as RGB on white. Samples are taken as stored, as the model saw them in training: Java's
 * own conversion treats grey as linear, and so brightens it.
 */
final class RasterRows implements PixelRows {
    private static final int MAX = 255;

    private final BufferedImage image;
    private final ColorModel model;
    private final int width;
    private final int bands;
    private final int[] samples;

    RasterRows(BufferedImage image) {
        this.image = image;
        this.model = image.getColorModel();
        this.width = image.getWidth();
        this.bands = image.getRaster().getNumBands();
        this.samples = new int[width * bands];
    }

    @Override
    public Size size() {
        return new Size(width, image.getHeight());
    }

    @Override
    public void read(int y, byte[] rgb) {
        if (image.getType() == BufferedImage.TYPE_3BYTE_BGR) {
            // What JPEG gives. Its data elements come in band order, which is RGB.
            image.getRaster().getDataElements(0, y, width, 1, rgb);
        } else if (model instanceof IndexColorModel palette) {
            image.getRaster().getPixels(0, y, width, 1, samples);
            readIndexed(palette, rgb);
        } else {
            loadSamples(y);
            readComponents(rgb);
        }
    }

    private void readIndexed(IndexColorModel palette, byte[] rgb) {
        for (int x = 0; x < width; x++) {
            int argb = palette.getRGB(samples[x * bands]);
            for (int channel = 0; channel < CHANNELS; channel++) {
                rgb[x * CHANNELS + channel] = onWhite(argb >> (16 - 8 * channel) & MAX, argb >>> 24);
            }
        }
    }

    /** Loads row {@code y} with every sample scaled to 8 bits. */
    private void loadSamples(int y) {
        int type = image.getRaster().getTransferType();
        if (type == DataBuffer.TYPE_FLOAT || type == DataBuffer.TYPE_DOUBLE) {
            float[] fractions = image.getRaster().getPixels(0, y, width, 1, new float[samples.length]);
            for (int i = 0; i < samples.length; i++) {
                samples[i] = Math.clamp(Math.round(fractions[i] * MAX), 0, MAX);
            }
            return;
        }
        image.getRaster().getPixels(0, y, width, 1, samples);
        for (int band = 0; band < Math.min(bands, model.getNumComponents()); band++) {
            long top = (1L << model.getComponentSize(band)) - 1;
            for (int i = band; top != MAX && i < samples.length; i += bands) {
                samples[i] = (int) (((samples[i] & top) * MAX + top / 2) / top);
            }
        }
    }

    private void readComponents(byte[] rgb) {
        int colours = model.getNumColorComponents();
        int channelStep = colours < CHANNELS ? 0 : 1;
        boolean inks = model.getColorSpace().getType() == ColorSpace.TYPE_CMYK;
        boolean hasAlpha = model.hasAlpha();
        boolean premultiplied = model.isAlphaPremultiplied();
        for (int x = 0; x < width; x++) {
            int at = x * bands;
            int alpha = hasAlpha ? samples[at + colours] : MAX;
            for (int channel = 0; channel < CHANNELS; channel++) {
                int value = samples[at + channel * channelStep];
                if (inks) {
                    value = (MAX - value) * (MAX - samples[at + 3]) / MAX;
                }
                rgb[x * CHANNELS + channel] =
                        premultiplied ? (byte) Math.min(MAX, value + MAX - alpha) : onWhite(value, alpha);
            }
        }
    }

    static byte onWhite(int value, int alpha) {
        return (byte) (alpha == MAX ? value : (value * alpha + MAX * (MAX - alpha) + MAX / 2) / MAX);
    }
}
