package dev.segue.vision.image;

import static dev.segue.vision.image.ImageFormat.WEBP;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Decodes a WebP picture, or an animation's first frame, with libwebp.
 *
 * @param frame the picture's own chunks: ALPH if there is one, then VP8 or VP8L
 */
record WebpDecoder(ByteString frame, Size size, Orientation orientation, long workingBytes) implements Decoder {
    private static final int FILE_HEADER_BYTES = 12;
    private static final int CHUNK_HEADER_BYTES = 8;
    private static final int FRAME_HEADER_BYTES = 16;
    private static final int RGBA = 4;

    /** libwebp averages as it shrinks, so little need be left for the sharper filter to do. */
    private static final int OVERSAMPLING = 2;

    /** 16 MiB of native memory. */
    private static final long MAX_OVERSAMPLED_PIXELS = 1 << 22;

    static WebpDecoder open(ByteString file, Stop stop) {
        ByteBuffer bytes = file.asReadOnlyByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
        Orientation orientation = Orientation.UPRIGHT;
        int alpha = -1;
        int picture = -1;
        int pictureEnd = -1;
        int at = FILE_HEADER_BYTES;
        while (at + CHUNK_HEADER_BYTES <= file.size()) {
            stop.check();
            String type = file.substring(at, at + 4).toString(ISO_8859_1);
            int data = at + CHUNK_HEADER_BYTES;
            long length = Integer.toUnsignedLong(bytes.getInt(at + 4));
            if (length > file.size() - data) {
                break;
            }
            int end = data + (int) length;
            if (type.equals("EXIF")) {
                orientation = Orientation.read(file.substring(data, end));
            } else if (picture < 0 && type.equals("ALPH")) {
                alpha = at;
            } else if (picture < 0 && (type.equals("VP8 ") || type.equals("VP8L"))) {
                picture = at;
                pictureEnd = end;
            }
            // An animation's frame holds the same chunks as a still picture, so step into the first.
            at = picture < 0 && type.equals("ANMF") ? data + FRAME_HEADER_BYTES : end + (end & 1);
        }
        if (picture < 0) {
            throw WEBP.damaged("it ends early");
        }
        boolean lossless = bytes.get(picture + 3) == 'L';
        Size size = lossless
                ? losslessSize(bytes, picture + CHUNK_HEADER_BYTES)
                : lossySize(bytes, picture + CHUNK_HEADER_BYTES);
        // A lossless picture is held whole, and so is a lossy one's transparency.
        int bytesPerPixel = lossless ? RGBA : alpha < 0 ? 0 : RGBA + 1;
        ByteString frame = file.substring(
                alpha < 0 || lossless ? picture : alpha, Math.min(file.size(), pictureEnd + (pictureEnd & 1)));
        return new WebpDecoder(frame, size, orientation, size.pixels() * bytesPerPixel + frame.size());
    }

    private static Size losslessSize(ByteBuffer bytes, int data) {
        int bits = bytes.getInt(data + 1);
        return new Size((bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1);
    }

    private static Size lossySize(ByteBuffer bytes, int data) {
        return new Size(bytes.getChar(data + 6) & 0x3FFF, bytes.getChar(data + 8) & 0x3FFF);
    }

    @Override
    public Picture decode(Size target, Stop stop) {
        Size decoded = new Size(
                Math.min(size.width(), OVERSAMPLING * target.width()),
                Math.min(size.height(), OVERSAMPLING * target.height()));
        if (decoded.pixels() > MAX_OVERSAMPLED_PIXELS) {
            decoded = new Size(Math.min(size.width(), target.width()), Math.min(size.height(), target.height()));
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment input = arena.allocate(frame.size());
            frame.copyTo(input.asByteBuffer());
            MemorySegment rgba = arena.allocate(decoded.pixels() * RGBA);
            stop.check();
            LibWebp.get().decode(input, rgba, decoded, !decoded.equals(size));
            return Lanczos.resize(new RgbaRows(decoded, rgba), target, stop);
        }
    }

    private record RgbaRows(Size size, MemorySegment rgba) implements PixelRows {
        @Override
        public void read(int y, byte[] rgb) {
            long rowBytes = (long) size.width() * RGBA;
            byte[] row = rgba.asSlice(y * rowBytes, rowBytes).toArray(ValueLayout.JAVA_BYTE);
            for (int x = 0; x < size.width(); x++) {
                for (int channel = 0; channel < CHANNELS; channel++) {
                    rgb[x * CHANNELS + channel] =
                            RasterRows.onWhite(row[x * RGBA + channel] & 0xFF, row[x * RGBA + 3] & 0xFF);
                }
            }
        }
    }
}
