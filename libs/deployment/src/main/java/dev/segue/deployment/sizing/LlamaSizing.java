package dev.segue.deployment.sizing;

import static dev.segue.deployment.ByteSizes.MIB;

import dev.segue.deployment.Limits;
import dev.segue.deployment.backend.LlamaBackend;
import dev.segue.deployment.config.StageEntry;

/** The built-in thinker's memory. */
final class LlamaSizing {
    static final long BASE_HEAP_BYTES = 96 * MIB;

    /** The library's code and its vocabulary tables. */
    static final long LIBRARY_BYTES = 64 * MIB;

    private LlamaSizing() {}

    static StageEntry size(StageEntry stage, LlamaBackend backend, DecoderShape model) {
        long cacheBytes = stage.toBeSized().contains("cache_bytes")
                ? model.usualCacheBytes(backend.contextTokens())
                : backend.cacheBytes();
        return stage.sized(
                new LlamaBackend(
                        backend.model(),
                        backend.contextTokens(),
                        backend.maxBatchedTokens(),
                        cacheBytes,
                        backend.systemPrompt()),
                stage.limits());
    }

    static Footprint of(LlamaBackend backend, Limits limits, DecoderShape model) {
        // The pool has one step's cells beyond those that are leased, so that it can always be defragmented.
        long cells = (long) backend.contextTokens() + backend.maxBatchedTokens();
        // Each sequence has a row of logits, and the sampler's candidates are three times one row.
        long samplingBytes = (limits.slots() + 3L) * model.vocabulary() * Float.BYTES;
        return Footprint.ofHeap(BASE_HEAP_BYTES + limits.bytesInFlight())
                .plus("weights", model.weightBytes())
                .plus("key-value cache", cells * model.kvBytesPerToken())
                .plus("caches", backend.cacheBytes())
                .plus("working memory", model.stepBytes(backend.maxBatchedTokens(), cells) + samplingBytes)
                .plus("runtime", Footprint.JVM_BYTES + LIBRARY_BYTES);
    }
}
