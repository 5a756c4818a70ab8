package dev.segue.vision.image;

import static dev.segue.vision.image.ImageFormat.JPEG;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A progressive JPEG at an eighth of its size. Its first scan gives the mean of each 8x8 block, so this needs no
 * transform, and none of the hundreds of megabytes that libjpeg holds for a very large one.
 */
final class JpegBlockMeans implements PixelRows {
    static final int BLOCK = 8;

    private static final int HUFFMAN_TABLES = 0xC4;
    private static final int START_OF_SCAN = 0xDA;
    private static final int QUANTISATION_TABLES = 0xDB;
    private static final int RESTART_INTERVAL = 0xDD;

    /** One component. It has {@code across} by {@code down} blocks in each of the frame's coding units. */
    private static final class Plane {
        int id;
        int across;
        int down;
        int quantiser;
        int stride;
        byte[] means = {};
        int huffmanTable;
        int previous;
    }

    private final ByteBuffer bytes;
    private final Size pixels;
    private final List<Plane> planes = new ArrayList<>();
    private final int maxAcross;
    private final int maxDown;
    private final int[] huffmanTables = new int[16];
    private final int[] quantisers = new int[16];
    private int restartInterval;

    /** {@code segments} are the offsets of the file's markers, and {@code frame} is that of a grey or YCbCr frame. */
    JpegBlockMeans(ByteBuffer bytes, int frame, List<Integer> segments, Stop stop) {
        this.bytes = bytes;
        this.pixels = new Size(bytes.getChar(frame + 7), bytes.getChar(frame + 5));
        for (int at = frame + 10; planes.size() < byteAt(frame + 9); at += 3) {
            Plane plane = new Plane();
            plane.id = byteAt(at);
            plane.across = Math.clamp(byteAt(at + 1) >> 4, 1, 4);
            plane.down = Math.clamp(byteAt(at + 1) & 15, 1, 4);
            plane.quantiser = byteAt(at + 2) & 15;
            planes.add(plane);
        }
        this.maxAcross = planes.stream().mapToInt(plane -> plane.across).max().orElseThrow();
        this.maxDown = planes.stream().mapToInt(plane -> plane.down).max().orElseThrow();
        segments.forEach(at -> readSegment(at, stop));
        if (planes.stream().anyMatch(plane -> plane.means.length == 0)) {
            throw JPEG.damaged("its first scan is missing");
        }
    }

    @Override
    public Size size() {
        return new Size(Math.ceilDiv(pixels.width(), BLOCK), Math.ceilDiv(pixels.height(), BLOCK));
    }

    @Override
    public void read(int y, byte[] rgb) {
        for (int x = 0, width = size().width(); x < width; x++) {
            int luma = sample(0, x, y) + 128;
            int blue = planes.size() == 1 ? 0 : sample(1, x, y);
            int red = planes.size() == 1 ? 0 : sample(2, x, y);
            rgb[x * CHANNELS] = toByte(luma + 1.402f * red);
            rgb[x * CHANNELS + 1] = toByte(luma - 0.344136f * blue - 0.714136f * red);
            rgb[x * CHANNELS + 2] = toByte(luma + 1.772f * blue);
        }
    }

    private void readSegment(int at, Stop stop) {
        int end = at + 2 + bytes.getChar(at + 2);
        switch (byteAt(at + 1)) {
            case QUANTISATION_TABLES -> {
                for (int table = at + 4; table < end; table += byteAt(table) < 16 ? 65 : 129) {
                    quantisers[byteAt(table) & 15] = byteAt(table) < 16 ? byteAt(table + 1) : bytes.getChar(table + 1);
                }
            }
            case HUFFMAN_TABLES -> {
                for (int table = at + 4; table < end; table += huffmanTableBytes(table)) {
                    if (byteAt(table) < 16) { // The others code detail within blocks.
                        huffmanTables[byteAt(table)] = table + 1;
                    }
                }
            }
            case RESTART_INTERVAL -> restartInterval = bytes.getChar(at + 4);
            case START_OF_SCAN -> {
                // A scan of means, and not one that only adds their last bit.
                if (byteAt(end - 3) == 0 && byteAt(end - 1) < 16) {
                    readScan(scanPlanes(at), new JpegBits(bytes, end), byteAt(end - 1), stop);
                }
            }
            default -> {}
        }
    }

    private List<Plane> scanPlanes(int scan) {
        List<Plane> chosen = new ArrayList<>();
        for (int at = scan + 5; chosen.size() < byteAt(scan + 4); at += 2) {
            int id = byteAt(at);
            Plane plane = planes.stream()
                    .filter(candidate -> candidate.id == id && candidate.means.length == 0)
                    .findFirst()
                    .orElseThrow(() -> JPEG.damaged("a scan names the wrong component"));
            plane.huffmanTable = huffmanTables[byteAt(at + 1) >> 4];
            plane.stride = Math.ceilDiv(size().width(), maxAcross) * plane.across;
            plane.means = new byte[plane.stride * Math.ceilDiv(size().height(), maxDown) * plane.down];
            chosen.add(plane);
        }
        return chosen;
    }

    /** A scan of several planes goes by coding units. A scan of one goes block by block, with no padding. */
    private void readScan(List<Plane> scanned, JpegBits bits, int shift, Stop stop) {
        boolean alone = scanned.size() == 1;
        int columns = Math.ceilDiv(pixels.width() * (alone ? scanned.getFirst().across : 1), BLOCK * maxAcross);
        int rows = Math.ceilDiv(pixels.height() * (alone ? scanned.getFirst().down : 1), BLOCK * maxDown);
        for (int unit = 0; unit < columns * rows; unit++) {
            if (unit % columns == 0) {
                stop.check();
            }
            if (unit > 0 && restartInterval > 0 && unit % restartInterval == 0) {
                bits.restart();
                scanned.forEach(plane -> plane.previous = 0);
            }
            for (Plane plane : scanned) {
                int across = alone ? 1 : plane.across;
                int down = alone ? 1 : plane.down;
                for (int block = 0; block < across * down; block++) {
                    plane.previous += bits.difference(plane.huffmanTable);
                    int mean = Math.round((plane.previous << shift) * (float) quantisers[plane.quantiser] / BLOCK);
                    int y = unit / columns * down + block / across;
                    plane.means[y * plane.stride + unit % columns * across + block % across] =
                            (byte) Math.clamp(mean, -128, 127);
                }
            }
        }
    }

    private int huffmanTableBytes(int table) {
        return 1
                + JpegBits.MAX_CODE_BITS
                + IntStream.rangeClosed(table + 1, table + JpegBits.MAX_CODE_BITS)
                        .map(this::byteAt)
                        .sum();
    }

    /** From -128 to 127. */
    private int sample(int index, int x, int y) {
        Plane plane = planes.get(index);
        return plane.means[y * plane.down / maxDown * plane.stride + x * plane.across / maxAcross];
    }

    private int byteAt(int at) {
        return bytes.get(at) & 0xFF;
    }

    private static byte toByte(float value) {
        return (byte) Math.clamp(Math.round(value), 0, 255);
    }
}
