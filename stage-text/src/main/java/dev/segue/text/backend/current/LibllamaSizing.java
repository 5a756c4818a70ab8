package dev.segue.text.backend.current;

import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.backend.Sizing;
import dev.segue.deployment.model.DecoderShape;
import dev.segue.text.builtin.ThinkerDefaults;

/** The memory of a thinker on current llama.cpp, and the defaults that follow from its model and its device. */
final class LibllamaSizing {
    /** A conversation with instructions and some history. More than this for each slot would seldom be used. */
    private static final int AMPLE_TOKENS_PER_SLOT = 2048;

    /** A short question and the default cap on its reply. With less, requests would be refused while slots are free. */
    private static final int LEAST_TOKENS_PER_SLOT = 1024;

    /** llama.cpp rounds a context up to this. */
    private static final int PADDING = 256;

    /** Long prompts need room even where there are few slots. */
    private static final int AMPLE_CONTEXT = 32_768;

    /** A vocabulary's tables, for each token. */
    private static final long TOKEN_BYTES = 400;

    /** What the graph holds beside a mask, for each cell. */
    private static final long MASK_CELL_BYTES = 512;

    private LibllamaSizing() {}

    static Sizing.Result sizeForCpu(Sizing given, LibllamaBackend backend, DecoderShape model) {
        long cacheBytes =
                given.isOpen("cache_bytes") ? model.usualCacheBytes(backend.contextTokens()) : backend.cacheBytes();
        return new Sizing.Result(backend.holding(backend.contextTokens(), cacheBytes), given.limits());
    }

    /** Takes as many slots, and then as much context, as there is room for. If even the least do not fit, it has those. */
    static Sizing.Result sizeForGpu(Sizing given, LibllamaBackend backend, DecoderShape model) {
        long roomBytes = given.gpuRoom().getAsLong();
        boolean anyContext = given.isOpen("context_tokens");
        Limits limits = given.limits();
        while (true) {
            int context = anyContext ? mostContext(backend, limits, model, roomBytes) : backend.contextTokens();
            LibllamaBackend sized = backend.holding(context, 0);
            boolean enough = context >= limits.slots() * LEAST_TOKENS_PER_SLOT
                    && of(sized, limits, model).gpuBytes() <= roomBytes;
            if (enough || limits.slots() == 1 || !given.isOpen("max_num_seqs")) {
                return new Sizing.Result(sized, limits);
            }
            limits = limits.withSlots(limits.slots() / 2);
        }
    }

    static Footprint of(LibllamaBackend backend, Limits limits, DecoderShape model) {
        long cells = Math.ceilDiv(backend.contextTokens(), PADDING) * (long) PADDING;
        long sequences = LibllamaBackend.sequences(limits.slots());
        long step = Math.max(backend.largestStep(), sequences);
        long memory = cells * model.kvBytesPerToken() + sequences * model.stateBytes();
        long logits = sequences * model.vocabulary() * Float.BYTES;
        long masks = model.masks() * cells * (step * Short.BYTES + MASK_CELL_BYTES);
        long inputs = masks + step * model.inputWidth() * Float.BYTES;
        long activations = step * (4 * model.width() + 3 * model.feedForward()) * Float.BYTES;
        // The library copies a step's rows three times on their way in.
        long rows = 3 * step * model.inputWidth() * Float.BYTES;
        // An arriving view is in the transport's buffers before it is on the heap.
        Footprint host = Footprint.ofHeap(ThinkerDefaults.BASE_HEAP_BYTES + limits.bytesInFlight() * 3 / 2)
                .plus("arriving files", limits.bytesInFlight())
                .plus(
                        "runtime",
                        Footprint.JVM_BYTES + ThinkerDefaults.LIBRARY_BYTES + model.vocabulary() * TOKEN_BYTES);
        if (backend.gpu().isEmpty()) {
            return host.plus("weights", model.weightBytes() + model.tiedBytes())
                    .plus("key-value cache", memory)
                    .plus("caches", backend.cacheBytes())
                    .plus("working memory", inputs + activations + rows + 2 * logits);
        }
        // CUDA's graphs grow with the layers and their width, and its attention's scratch memory with the masks.
        long scratch = model.weightBytes() / 32 + masks;
        return host.plus("weights", model.lookupBytes())
                .plus("working memory", inputs + rows + logits)
                .plusOnGpu("weights", model.weightBytes() - model.lookupBytes() + model.tiedBytes())
                .plusOnGpu("key-value cache", memory)
                .plusOnGpu("working memory", inputs + 2 * activations + logits + scratch)
                .plusCuda();
    }

    private static int mostContext(LibllamaBackend backend, Limits limits, DecoderShape model, long roomBytes) {
        long least = of(backend.holding(PADDING, 0), limits, model).gpuBytes();
        long perPadding = of(backend.holding(2 * PADDING, 0), limits, model).gpuBytes() - least;
        long fits = PADDING * (1 + (roomBytes - least) / perPadding);
        return Math.clamp(fits, LEAST_TOKENS_PER_SLOT, Math.max(AMPLE_CONTEXT, limits.slots() * AMPLE_TOKENS_PER_SLOT));
    }
}
