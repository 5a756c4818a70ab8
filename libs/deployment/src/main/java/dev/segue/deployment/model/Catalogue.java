package dev.segue.deployment.model;

import dev.segue.models.Checkpoint;
import dev.segue.models.GgufSet;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Reads models' configurations and headers, each once. Pins are left to the stage: checking one here would read a whole model. */
public final class Catalogue {
    private final ModelStore store;
    private final Map<String, Checkpoint> checkpoints = new HashMap<>();
    private final Map<String, DecoderShape> decoders = new HashMap<>();

    public Catalogue(ModelStore store) {
        this.store = store;
    }

    public Checkpoint checkpoint(ModelSpec model) {
        return checkpoints.computeIfAbsent(model.source(), source -> store.open(ModelSource.parse(source)));
    }

    public DecoderShape decoder(ModelSpec model) {
        return decoders.computeIfAbsent(
                model.source(),
                source -> GgufSet.find(store, source)
                        .map(gguf -> GgufHeader.of(gguf).shape())
                        .orElseGet(() -> DecoderShape.of(ModelConfig.of(checkpoint(model)))));
    }

    public ModelStore store() {
        return store;
    }

    public GgufHeader header(ModelSource file) {
        return GgufReader.read(store.open(file), file.shortName());
    }

    /** How a model differs from the one that an encoder was made for, if it does. */
    public Optional<String> difference(String encoder, long width, long vocabulary, ModelSpec model) {
        DecoderShape found = decoder(model);
        return Optional.of("%s feeds a model of width %s with %s tokens, and %s has width %s and %s tokens"
                        .formatted(encoder, width, vocabulary, model.source(), found.width(), found.vocabulary()))
                .filter(_ -> found.width() != width || found.vocabulary() != vocabulary);
    }
}
