package dev.segue.vision.image;

import com.google.protobuf.ByteString;
import dev.segue.proto.SegueException;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.MultiPixelPackedSampleModel;
import java.awt.image.SampleModel;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;

/** Decodes with the JDK's readers, keeping only as many pixels as the target can use. */
record ImageIoDecoder(ImageFormat format, ByteString file, Size size, Orientation orientation) implements Decoder {

    /** Skipping pixels aliases. With this many left for each of the target's, on each axis, the filter hides it. */
    private static final int MIN_OVERSAMPLING = 3;

    private static final int PNG_EXIF = 0x65584966;
    private static final int PNG_DATA = 0x49444154;

    private interface Reading<T> {
        T from(ImageReader reader) throws IOException;
    }

    static ImageIoDecoder open(ImageFormat format, ByteString file, Stop stop) {
        return switch (format) {
            case PNG -> open(format, file, pngOrientation(file), stop);
            case TIFF -> open(format, file, Orientation.read(file), stop);
            case BMP -> open(format, plainBitmap(file), Orientation.UPRIGHT, stop);
            default -> open(format, file, Orientation.UPRIGHT, stop);
        };
    }

    static ImageIoDecoder open(ImageFormat format, ByteString file, Orientation orientation, Stop stop) {
        Size size = read(format, file, stop, reader -> new Size(reader.getWidth(0), reader.getHeight(0)));
        return new ImageIoDecoder(format, file, size, orientation);
    }

    @Override
    public long workingBytes() {
        return 0;
    }

    @Override
    public Picture decode(Size target, Stop stop) {
        return read(
                format,
                file,
                stop,
                reader -> Lanczos.resize(new RasterRows(raster(reader, target, stop)), target, stop));
    }

    private BufferedImage raster(ImageReader reader, Size target, Stop stop) throws IOException {
        int bitsPerPixel = storedBits(reader.getImageTypes(0).next().getSampleModel());
        if (format == ImageFormat.TIFF) {
            checkStrip(
                    new Size(reader.getTileWidth(0), Math.min(size.height(), reader.getTileHeight(0))),
                    reader,
                    bitsPerPixel);
        }
        ReadWatch watch = new ReadWatch(stop);
        reader.addIIOReadUpdateListener(watch);
        reader.addIIOReadWarningListener(watch);
        BufferedImage image = reader.read(0, subsampled(reader.getDefaultReadParam(), target, bitsPerPixel));
        stop.check();
        if (watch.sawDamage()) {
            throw format.damaged("its picture data is incomplete");
        }
        return image;
    }

    private ImageReadParam subsampled(ImageReadParam param, Size target, int bitsPerPixel) {
        int stepX = Math.max(1, size.width() / (MIN_OVERSAMPLING * target.width()));
        int stepY = Math.max(1, size.height() / (MIN_OVERSAMPLING * target.height()));
        while (bytes(new Size(Math.ceilDiv(size.width(), stepX), Math.ceilDiv(size.height(), stepY)), bitsPerPixel)
                > MAX_RASTER_BYTES) {
            // Thin out the axis that has more to spare.
            if ((double) size.width() / stepX / target.width() > (double) size.height() / stepY / target.height()) {
                stepX++;
            } else {
                stepY++;
            }
        }
        param.setSourceSubsampling(stepX, stepY, 0, 0);
        return param;
    }

    /** The TIFF reader unpacks each strip or tile whole, whatever is kept of it. */
    private static void checkStrip(Size strip, ImageReader reader, int bitsPerPixel) throws IOException {
        Size unpacked = reader.isImageTiled(0) ? new Size(strip.width(), reader.getTileHeight(0)) : strip;
        if (bytes(unpacked, bitsPerPixel) > MAX_RASTER_BYTES) {
            throw SegueException.invalid(
                    "image",
                    "The TIFF image is stored in pieces of %s pixels, which exceeds the limit of %d MiB a piece. Save it as PNG or JPEG."
                            .formatted(unpacked, MAX_RASTER_BYTES >> 20));
        }
    }

    private static int storedBits(SampleModel layout) {
        return layout instanceof MultiPixelPackedSampleModel packed
                ? packed.getPixelBitStride()
                : layout.getNumDataElements() * DataBuffer.getDataTypeSize(layout.getDataType());
    }

    private static double bytes(Size size, int bitsPerPixel) {
        return (double) size.pixels() * bitsPerPixel / Byte.SIZE;
    }

    private static <T> T read(ImageFormat format, ByteString file, Stop stop, Reading<T> reading) {
        ImageReader reader = ImageIO.getImageReadersByFormatName(format.name()).next();
        try (BytesInput input = new BytesInput(file, stop)) {
            reader.setInput(input, true, true);
            return reading.from(reader);
        } catch (SegueException | CancellationException known) {
            throw known;
        } catch (IOException | RuntimeException e) {
            // On a damaged file the readers throw unchecked exceptions of many kinds.
            stop.check();
            throw format.damaged(explain(e));
        } finally {
            reader.dispose();
        }
    }

    private static String explain(Throwable error) {
        if (error instanceof EOFException) {
            return "it ends early";
        }
        return error.getCause() != null
                ? explain(error.getCause())
                : Objects.requireNonNullElse(error.getMessage(), "it cannot be read");
    }

    private static Orientation pngOrientation(ByteString file) {
        ByteBuffer bytes = file.asReadOnlyByteBuffer().slice();
        // After the signature, each chunk is a length, a type, data and a checksum. EXIF comes before the picture.
        for (long at = 8; at + 12 <= file.size(); at += 12 + Integer.toUnsignedLong(bytes.getInt((int) at))) {
            int type = bytes.getInt((int) at + 4);
            if (type == PNG_EXIF) {
                return Orientation.read(file.substring((int) at + 8));
            } else if (type == PNG_DATA) {
                break;
            }
        }
        return Orientation.UPRIGHT;
    }

    /** A BMP can wrap a whole JPEG or PNG, which the reader would decode at whatever size that claims. */
    private static ByteString plainBitmap(ByteString file) {
        ByteBuffer bytes = file.asReadOnlyByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
        int compression = bytes.getInt(14) < 40 ? 0 : bytes.getInt(30);
        if (compression == 4 || compression == 5) {
            throw SegueException.invalid(
                    "image", "A BMP that wraps a JPEG or PNG is not a supported format. Send that image itself.");
        }
        return file;
    }
}
