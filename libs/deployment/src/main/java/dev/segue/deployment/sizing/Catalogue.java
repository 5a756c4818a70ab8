package dev.segue.deployment.sizing;

import dev.segue.deployment.backend.ModelSpec;
import dev.segue.deployment.backend.MtmdBackend;
import dev.segue.models.Checkpoint;
import dev.segue.models.GgufSet;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import java.util.HashMap;
import java.util.Map;

/** Reads models' configurations and headers, each once. Pins are left to the stage: checking one here would read a whole model. */
final class Catalogue {
    private final ModelStore store;
    private final Map<String, Checkpoint> checkpoints = new HashMap<>();
    private final Map<String, DecoderShape> decoders = new HashMap<>();

    Catalogue(ModelStore store) {
        this.store = store;
    }

    Checkpoint checkpoint(ModelSpec model) {
        return checkpoints.computeIfAbsent(model.source(), source -> store.open(ModelSource.parse(source)));
    }

    DecoderShape decoder(ModelSpec model) {
        return decoders.computeIfAbsent(
                model.source(),
                source -> GgufSet.find(store, source)
                        .map(gguf -> GgufHeader.of(gguf).shape())
                        .orElseGet(() -> DecoderShape.of(ModelConfig.of(checkpoint(model)))));
    }

    GgufHeader projector(MtmdBackend backend) {
        ModelSource file = backend.gguf(store).projector(backend.mmproj());
        return GgufReader.read(store.open(file), file.shortName());
    }
}
