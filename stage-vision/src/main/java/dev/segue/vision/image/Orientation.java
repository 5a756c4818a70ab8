package dev.segue.vision.image;

import static dev.segue.vision.image.PixelRows.CHANNELS;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** What must be done to stored pixels to stand them upright: swap the axes or not, then mirror either. */
record Orientation(boolean swapped, boolean mirroredX, boolean mirroredY) {
    static final Orientation UPRIGHT = new Orientation(false, false, false);

    private static final ByteString EXIF_PREFIX = ByteString.copyFromUtf8("Exif\0\0");
    private static final short ORIENTATION_TAG = 0x0112;
    private static final int ENTRY_BYTES = 12;

    /** Reads EXIF data or a TIFF file, which are laid out alike. Damaged data means upright, as it does to viewers. */
    static Orientation read(ByteString exif) {
        ByteBuffer tiff = exif.substring(exif.startsWith(EXIF_PREFIX) ? EXIF_PREFIX.size() : 0)
                .asReadOnlyByteBuffer()
                .slice();
        try {
            tiff.order(tiff.get(0) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
            int directory = tiff.getInt(4);
            for (int i = 0; i < tiff.getChar(directory); i++) {
                int entry = directory + Short.BYTES + i * ENTRY_BYTES;
                if (tiff.getShort(entry) == ORIENTATION_TAG) {
                    boolean isLong = tiff.getShort(entry + 2) == 4;
                    return of(isLong ? tiff.getInt(entry + 8) : tiff.getShort(entry + 8));
                }
            }
            return UPRIGHT;
        } catch (IndexOutOfBoundsException damaged) {
            return UPRIGHT;
        }
    }

    static boolean isExif(ByteString segment) {
        return segment.startsWith(EXIF_PREFIX);
    }

    private static Orientation of(int exifValue) {
        return switch (exifValue) {
            case 2 -> new Orientation(false, true, false);
            case 3 -> new Orientation(false, true, true);
            case 4 -> new Orientation(false, false, true);
            case 5 -> new Orientation(true, false, false);
            case 6 -> new Orientation(true, true, false);
            case 7 -> new Orientation(true, true, true);
            case 8 -> new Orientation(true, false, true);
            default -> UPRIGHT;
        };
    }

    /** Turns a stored size into an upright one, or back. */
    Size turn(Size size) {
        return swapped ? new Size(/* width= */ size.height(), /* height= */ size.width()) : size;
    }

    Picture apply(Picture stored, Stop stop) {
        if (equals(UPRIGHT)) {
            return stored;
        }
        Size size = turn(stored.size());
        byte[] rgb = new byte[stored.rgb().length];
        int at = 0;
        for (int y = 0; y < size.height(); y++) {
            stop.check();
            int down = mirroredY ? size.height() - 1 - y : y;
            for (int x = 0; x < size.width(); x++) {
                int across = mirroredX ? size.width() - 1 - x : x;
                for (int channel = 0; channel < CHANNELS; channel++) {
                    rgb[at++] = (byte)
                            (swapped ? stored.sample(down, across, channel) : stored.sample(across, down, channel));
                }
            }
        }
        return new Picture(size, rgb);
    }
}
