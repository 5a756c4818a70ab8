package dev.segue.vision.backend.mtmd;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.backend.LlamaLibrary;
import dev.segue.deployment.backend.OnLibllama;
import dev.segue.deployment.backend.VisionBackend;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.model.DecoderShape;
import dev.segue.deployment.model.GgufHeader;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.yaml.Section;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.GgufSet;
import dev.segue.models.ModelStore;
import dev.segue.models.Progress;
import dev.segue.vision.Decoding;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A GGUF model's own encoders, of pictures and of sound, on current llama.cpp's libmtmd.
 *
 * @param model the thinker's, of which only the vocabulary is loaded
 * @param mmproj an absolute path, or a name in the model's repository; null for the one beside the model
 * @param imageMaxTokens the bound for a model whose token count follows the picture's size
 * @param maxPixels the largest picture that is decoded
 * @param cacheBytes the bound on cached embeddings
 */
public record MtmdBackend(
        ModelSpec model,
        @Nullable String mmproj,
        LlamaLibrary library,
        int imageMaxTokens,
        long maxPixels,
        long cacheBytes)
        implements HostedBackend, VisionBackend, OnLibllama {
    public static final String NAME = "llamacpp.mtmd.v1";

    /** A picture is scaled down to this before the model's own preprocessing, which holds it whole as floats. */
    public static final int MAX_SIDE = 2048;

    /** Ten minutes of sound are some 15,000 tokens, and are held whole as samples. */
    private static final int MAX_AUDIO_S = 600;

    public static final class Type extends BackendType {
        /** About 512 by 512 pixels for Qwen3-VL, and exactly what Gemma 3 makes of any picture. */
        private static final int CPU_IMAGE_TOKENS = 256;

        /** A megapixel for Qwen3-VL, which is what its makers advise for reading and pointing. */
        private static final int GPU_IMAGE_TOKENS = 1024;

        public Type() {
            super(
                    NAME,
                    StageRole.VISION,
                    "max_input_audio_s model mmproj artifact_sha256 device library image_max_tokens cache_bytes");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            LlamaLibrary library = LlamaLibrary.read(settings);
            ModelSpec model = ModelSpec.read(settings);
            return new MtmdBackend(
                    model,
                    model.readMmproj(settings),
                    library,
                    settings.number(
                            "image_max_tokens", 16, 4096, library.onGpu() ? GPU_IMAGE_TOKENS : CPU_IMAGE_TOKENS),
                    Decoding.maxPixels(settings),
                    settings.bytes("cache_bytes", 0, (library.onGpu() ? 512 : 64) * ByteSizes.MIB));
        }
    }

    public GgufSet.Pair fetch(ModelStore store, Progress progress) {
        return gguf(store).fetchWithProjector(mmproj, model.artifactSha256(), progress);
    }

    private GgufSet gguf(ModelStore store) {
        return GgufSet.require(store, model.source(), NAME);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public String summary() {
        return "the mmproj of " + model.source();
    }

    @Override
    public Optional<ModelSpec> embeddingModel() {
        return Optional.of(model);
    }

    @Override
    public int maxViewTokens() {
        return imageMaxTokens;
    }

    @Override
    public boolean mayHear() {
        return true;
    }

    @Override
    public Limits defaultLimits() {
        Limits usual = Limits.defaults(role()).withMaxInputAudioS(MAX_AUDIO_S);
        return library.onGpu() ? usual.withSlots(4).withRoom(GPU_QUEUE_LENGTH, 256 * ByteSizes.MIB) : usual;
    }

    @Override
    public Optional<String> mismatch(Backend thinker, Optional<Catalogue> models) {
        if (!(thinker instanceof OnLibllama)) {
            return Optional.of(NAME + " feeds only llamacpp.text.v2");
        }
        return models.flatMap(files -> {
            GgufHeader projector = projector(files);
            DecoderShape expected = files.decoder(model);
            // Some converters leave the width at 0. The library checks it again from the weights.
            long width = MtmdSizing.outputWidth(projector);
            return files.difference(
                    projector.name(),
                    width == 0 ? expected.width() : width,
                    expected.vocabulary(),
                    thinker.embeddingModel().orElseThrow());
        });
    }

    @Override
    public Footprint footprint(Limits limits, Catalogue models) {
        return MtmdSizing.of(this, limits, projector(models), models.decoder(model));
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return new MtmdFactory(this, store);
    }

    private GgufHeader projector(Catalogue models) {
        return models.header(gguf(models.store()).projector(mmproj));
    }
}
