package dev.segue.vision.backend.idefics3;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.DeviceName;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.backend.OnOnnxRuntime;
import dev.segue.deployment.backend.VisionBackend;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.model.ModelConfig;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.yaml.Section;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.vision.Decoding;
import dev.segue.vision.backend.pixels.PixelsBackend;
import java.util.Optional;

/**
 * The vision tower and connector of an Idefics3 checkpoint, such as SmolVLM, on ONNX Runtime.
 *
 * @param maxTiles the most tiles for one picture, beside its whole view
 * @param maxPixels the largest picture that is decoded
 * @param cacheBytes the bound on cached embeddings
 */
public record Idefics3Backend(ModelSpec model, String device, int maxTiles, long maxPixels, long cacheBytes)
        implements HostedBackend, VisionBackend, OnOnnxRuntime {
    public static final String NAME = "onnx.idefics3.v1";

    public static final class Type extends BackendType {
        /** Four by four, the most that SmolVLM's own processor cuts. */
        private static final int DEFAULT_MAX_TILES = 16;

        public Type() {
            super(NAME, StageRole.VISION, "max_side model artifact_sha256 device max_tiles cache_bytes");
        }

        /** An external thinker has its own image encoder, so beside one this stage only prepares pixels. */
        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            if (neighbours.in(StageRole.THINKER).stream()
                    .anyMatch(thinker -> thinker.embeddingModel().isEmpty())) {
                return new PixelsBackend.Type().read(settings, neighbours);
            }
            settings.find("max_side").ifPresent(value -> {
                throw value.error(
                        "max_side applies only beside an external thinker. Use max_tiles to bound the detail.");
            });
            return new Idefics3Backend(
                    ModelSpec.read(settings, ModelSpec.DEFAULT_VLM),
                    DeviceName.read(settings),
                    settings.number("max_tiles", 0, 36, DEFAULT_MAX_TILES),
                    Decoding.maxPixels(settings),
                    settings.bytes("cache_bytes", 0, 32 * ByteSizes.MIB));
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public String summary() {
        return model.source();
    }

    @Override
    public Optional<ModelSpec> embeddingModel() {
        return Optional.of(model);
    }

    @Override
    public Optional<String> mismatch(Backend thinker, Optional<Catalogue> models) {
        return thinker.embeddingModel().flatMap(other -> difference(other, models));
    }

    @Override
    public Footprint hostFootprint(Limits limits, Catalogue models) {
        return Idefics3Sizing.of(this, limits, models.checkpoint(model));
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return new Idefics3Factory(this, store);
    }

    /** Two checkpoints' names must agree. A local copy or a GGUF model has no name to go by, so its dimensions must. */
    private Optional<String> difference(ModelSpec other, Optional<Catalogue> models) {
        String sees = model.source();
        String thinks = other.source();
        if (!sees.startsWith("/") && !thinks.startsWith("/") && !thinks.contains(":")) {
            return Optional.of("one runs " + sees + " and the other " + thinks)
                    .filter(_ -> !repository(sees).equalsIgnoreCase(repository(thinks)));
        }
        return models.filter(_ -> !sees.equals(thinks)).flatMap(files -> {
            ModelConfig expected =
                    Idefics3Sizing.config(files.checkpoint(model)).section("text_config");
            return files.difference(
                    sees, expected.size("hidden_size", 4096), expected.size("vocab_size", 32_000), other);
        });
    }

    private static String repository(String source) {
        return source.split("@", 2)[0];
    }
}
