package dev.segue.vision.backend.mtmd;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.model.DecoderShape;
import dev.segue.deployment.model.GgufHeader;
import dev.segue.vision.Decoding;
import java.util.Set;

/** The memory of a vision stage on libmtmd. */
final class MtmdSizing {
    /** The library's code, and the language model's vocabulary. */
    private static final long LIBRARY_BYTES = 224 * MIB;

    /** The frames of 30 s of sound. */
    private static final long AUDIO_FRAMES = 1500;

    private static final long AUDIO_RATE_HZ = 16_000;

    /** The widths of a head for which CUDA can attend without holding every score. */
    private static final Set<Long> FLASH_HEAD_WIDTHS = Set.of(40L, 64L, 72L, 80L, 96L, 112L, 128L, 256L);

    private MtmdSizing() {}

    static Footprint of(MtmdBackend backend, Limits limits, GgufHeader projector, DecoderShape model) {
        long side = projector.number("vision.image_size", 0) / Math.max(1, projector.number("vision.patch_size", 1));
        long merge = Math.max(
                projector.number("vision.spatial_merge_size", 2), projector.number("vision.projector.scale_factor", 0));
        // A model either scales every picture to its own size, or lets the patches follow the picture.
        long patches = projector.number("vision.projector.scale_factor", 0) > 0
                ? side * side
                : Math.max(side * side, backend.imageMaxTokens() * merge * merge);
        long viewBytes = backend.imageMaxTokens() * model.inputWidth() * Float.BYTES;
        long working = Math.max(
                        activationBytes(projector, "vision", patches),
                        activationBytes(projector, "audio", AUDIO_FRAMES))
                + 2 * viewBytes;
        long scores = Math.max(scoreBytes(projector, "vision", patches), scoreBytes(projector, "audio", AUDIO_FRAMES));
        long pixels = (long) MtmdBackend.MAX_SIDE * MtmdBackend.MAX_SIDE;
        boolean hears = projector.number("audio.embedding_length", 0) > 0;
        // Samples are gathered and then joined; the library has a padded copy, and the spectrum.
        long soundBytes = hears ? 2L * limits.maxInputAudioS() * AUDIO_RATE_HZ * Float.BYTES : 0;
        long heldBytes = backend.cacheBytes() + 2L * limits.slots() * viewBytes + soundBytes;
        Footprint host = Decoding.footprint(limits, backend.maxPixels(), 2 * pixels, heldBytes)
                .plus(
                        "prepared input",
                        Math.max((limits.slots() + 1) * pixels * 3 * Float.BYTES, limits.slots() * soundBytes)
                                + viewBytes)
                .plus("runtime", Footprint.JVM_BYTES + LIBRARY_BYTES);
        return backend.gpu().isEmpty()
                ? host.plus("weights", projector.bytes()).plus("working memory", working)
                : host.plusOnGpu("weights", projector.bytes())
                        .plusOnGpu("working memory", working + scores)
                        .plusCuda();
    }

    /** The width of what its last layer gives, before any deepstack rows are added. */
    static long outputWidth(GgufHeader projector) {
        return projector.number("vision.projection_dim", projector.number("audio.projection_dim", 0));
    }

    private static long scoreBytes(GgufHeader projector, String encoder, long positions) {
        long heads = projector.number(encoder + ".attention.head_count", 0);
        boolean none =
                heads == 0 || FLASH_HEAD_WIDTHS.contains(projector.number(encoder + ".embedding_length", 0) / heads);
        return none ? 0 : heads * positions * positions * Float.BYTES;
    }

    private static long activationBytes(GgufHeader projector, String encoder, long positions) {
        long width = projector.number(encoder + ".embedding_length", 0);
        return positions * (10 * width + 2 * projector.number(encoder + ".feed_forward_length", 0)) * Float.BYTES;
    }
}
