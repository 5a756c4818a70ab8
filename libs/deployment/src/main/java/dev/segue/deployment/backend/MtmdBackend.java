package dev.segue.deployment.backend;

import dev.segue.deployment.StageRole;
import dev.segue.models.GgufSet;
import dev.segue.models.ModelException;
import dev.segue.models.ModelStore;
import java.util.OptionalInt;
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
        implements Backend {
    public static final String NAME = "llamacpp.mtmd.v1";

    /** A picture is scaled down to this before the model's own preprocessing, which holds it whole as floats. */
    public static final int MAX_SIDE = 2048;

    public GgufSet gguf(ModelStore store) {
        return GgufSet.find(store, model.source())
                .orElseThrow(() -> ModelException.invalid(
                        "%s needs a GGUF model and its mmproj, and %s is a checkpoint. Name a GGUF repository or file."
                                .formatted(NAME, model.source())));
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public StageRole role() {
        return StageRole.VISION;
    }

    @Override
    public OptionalInt gpu() {
        return DeviceName.gpu(library.device());
    }
}
