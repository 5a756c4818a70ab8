package dev.segue.vision.backend.pixels;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.backend.VisionBackend;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.yaml.Section;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.vision.DecoderWarmUp;
import dev.segue.vision.Decoding;
import java.util.Optional;

/**
 * Makes pictures upright and bounded for a thinker that has its own encoder. It loads no model.
 *
 * @param maxSide the longest side of what the thinker gets
 * @param maxPixels the largest picture that is decoded
 */
public record PixelsBackend(int maxSide, long maxPixels) implements HostedBackend, VisionBackend {
    public static final String NAME = "pixels.v1";

    public static final class Type extends BackendType {
        public Type() {
            super(NAME, StageRole.VISION, "max_side");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            return new PixelsBackend(settings.number("max_side", 16, 16_384, 2048), Decoding.maxPixels(settings));
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public String summary() {
        return "-";
    }

    @Override
    public Optional<String> mismatch(Backend thinker, Optional<Catalogue> models) {
        return thinker.embeddingModel().map(_ -> NAME + " gives pixels, and the built-in thinker takes embeddings");
    }

    @Override
    public Footprint footprint(Limits limits, Catalogue models) {
        long pixels = Math.min(maxPixels, (long) maxSide * maxSide);
        // The resized picture, and its upright copy or its file.
        return Decoding.footprint(limits, maxPixels, 2 * pixels, 0).plus("runtime", Footprint.JVM_BYTES);
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return context -> {
            DecoderWarmUp.run();
            return new PixelsStage(this, context.plan().limits());
        };
    }
}
