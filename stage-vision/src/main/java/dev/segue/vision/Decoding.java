package dev.segue.vision;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.yaml.Section;

/** The bound on decoding pictures, and the memory that it takes. A vision stage decodes one at a time, however many slots it has. */
public final class Decoding {
    /** Spring's and gRPC's objects, and the young generation. */
    private static final long BASE_HEAP_BYTES = 48 * MIB;

    /** The stage's bound on decoded pixels. A TIFF has a strip of up to that size beside them, and that strip packed. */
    private static final long RASTER_BYTES = 40 * MIB;

    /** The stage's bounds on a decoder that holds a whole picture: progressive JPEG and lossless WebP. */
    private static final double WORKING_BYTES_PER_PIXEL = 1.2;

    private static final long MIN_WORKING_BYTES = 32 * MIB;

    private static final int RGB = 3;

    /** Above a 108-megapixel phone photo. */
    private static final long DEFAULT_MAX_PIXELS = 128_000_000;

    private Decoding() {}

    public static long maxPixels(Section settings) {
        return settings.find("max_pixels")
                .map(value -> value.number(1, Integer.MAX_VALUE))
                .orElse(DEFAULT_MAX_PIXELS);
    }

    /** For a stage whose heap also holds {@code keptPixels} of finished pictures, and a cache. */
    public static Footprint footprint(Limits limits, long maxPixels, long keptPixels, long cacheBytes) {
        long decoderBytes = 2 * RASTER_BYTES + Math.min(RASTER_BYTES, limits.maxInputBytes());
        return Footprint.ofHeap(BASE_HEAP_BYTES + limits.bytesInFlight() + decoderBytes + RGB * keptPixels + cacheBytes)
                .plus("arriving files", limits.bytesInFlight())
                .plus("image decoder", Math.max(MIN_WORKING_BYTES, (long)
                        (WORKING_BYTES_PER_PIXEL * (double) maxPixels)));
    }
}
