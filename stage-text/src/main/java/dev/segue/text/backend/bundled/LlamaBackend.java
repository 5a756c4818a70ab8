package dev.segue.text.backend.bundled;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.backend.Sizing;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.model.DecoderShape;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.yaml.Section;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.text.builtin.ThinkerDefaults;
import dev.segue.text.builtin.ThinkerFactory;
import java.util.Optional;
import java.util.Set;

/**
 * The thinker that needs no compiler: llama.cpp b4916, as java-llama.cpp ships it. Its quirks stay in this package.
 *
 * @param contextTokens the key-value pool that all live requests share
 * @param maxBatchedTokens the most tokens in one step
 * @param cacheBytes the bound on idle prefixes that are parked outside the pool
 */
public record LlamaBackend(
        ModelSpec model, int contextTokens, int maxBatchedTokens, long cacheBytes, String systemPrompt)
        implements HostedBackend {
    public static final String NAME = "llamacpp.text.v1";

    public static final class Type extends BackendType {
        public Type() {
            super(NAME, StageRole.THINKER, "model artifact_sha256 max_num_batched_tokens cache_bytes");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            return new LlamaBackend(
                    ModelSpec.read(settings, ModelSpec.DEFAULT_VLM),
                    ThinkerDefaults.contextTokens(settings),
                    ThinkerDefaults.batchedTokens(settings, ThinkerDefaults.BATCHED_TOKENS),
                    settings.bytes("cache_bytes", 0, 0),
                    settings.text("system_prompt", ""));
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public StageRole role() {
        return StageRole.THINKER;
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
    public Set<String> sizedKeys() {
        return Set.of("cache_bytes");
    }

    @Override
    public Sizing.Result sized(Sizing given) {
        long cache =
                given.isOpen("cache_bytes") ? given.models().decoder(model).usualCacheBytes(contextTokens) : cacheBytes;
        return new Sizing.Result(
                new LlamaBackend(model, contextTokens, maxBatchedTokens, cache, systemPrompt), given.limits());
    }

    @Override
    public Footprint footprint(Limits limits, Catalogue models) {
        DecoderShape shape = models.decoder(model);
        // The pool has one step's cells beyond those that are leased, so that it can always be defragmented.
        long cells = (long) contextTokens + maxBatchedTokens;
        // Each sequence has a row of logits, and the sampler's candidates are three times one row.
        long samplingBytes = (limits.slots() + 3L) * shape.vocabulary() * Float.BYTES;
        return Footprint.ofHeap(ThinkerDefaults.BASE_HEAP_BYTES + limits.bytesInFlight())
                .plus("weights", shape.weightBytes())
                .plus("key-value cache", cells * shape.kvBytesPerToken())
                .plus("caches", cacheBytes)
                .plus("working memory", shape.stepBytes(maxBatchedTokens, cells) + samplingBytes)
                .plus("runtime", Footprint.JVM_BYTES + ThinkerDefaults.LIBRARY_BYTES);
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return new ThinkerFactory(store, model, (file, plan) -> BundledEngine.open(this, file, plan));
    }
}
