package dev.segue.vision.image;

import static dev.segue.vision.image.PixelRows.CHANNELS;

import com.google.protobuf.ByteString;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.Raster;
import java.io.IOException;
import java.io.UncheckedIOException;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Encodes a picture as a file that holds its pixels and nothing else. */
public enum PictureWriter {
    /** At a quality where small print stays sharp. */
    JPEG(0.92f),
    /** For PNG the quality only trades time against size. */
    PNG(0.5f);

    private final float quality;

    PictureWriter(float quality) {
        this.quality = quality;
    }

    public ByteString write(Picture picture, Stop stop) {
        ImageWriter writer = ImageIO.getImageWritersByFormatName(name()).next();
        ImageWriteParam param = writer.getDefaultWriteParam();
        param.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
        param.setCompressionQuality(quality);
        ByteString.Output bytes = ByteString.newOutput();
        try (ImageOutputStream output = stoppable(bytes, stop)) {
            writer.setOutput(output);
            writer.write(null, new IIOImage(wrap(picture), null, null), param);
        } catch (IOException e) {
            stop.check();
            throw new UncheckedIOException(e);
        } finally {
            writer.dispose();
        }
        return bytes.toByteString();
    }

    private static ImageOutputStream stoppable(ByteString.Output bytes, Stop stop) {
        return new MemoryCacheImageOutputStream(bytes) {
            @Override
            public void write(byte[] data, int offset, int length) throws IOException {
                if (stop.requested()) {
                    throw new IOException("stopped");
                }
                super.write(data, offset, length);
            }
        };
    }

    private static BufferedImage wrap(Picture picture) {
        ColorModel model = new ComponentColorModel(
                ColorSpace.getInstance(ColorSpace.CS_sRGB), false, false, Transparency.OPAQUE, DataBuffer.TYPE_BYTE);
        DataBuffer pixels = new DataBufferByte(picture.rgb(), picture.rgb().length);
        Size size = picture.size();
        return new BufferedImage(
                model,
                Raster.createInterleavedRaster(
                        pixels,
                        size.width(),
                        size.height(),
                        size.width() * CHANNELS,
                        CHANNELS,
                        new int[] {0, 1, 2},
                        null),
                false,
                null);
    }
}
