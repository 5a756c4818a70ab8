package dev.segue.deployment.backend;

import dev.segue.deployment.StageRole;
import java.util.OptionalInt;

/**
 * A GGUF model on current llama.cpp, on a CPU or a GPU.
 *
 * @param contextTokens the key-value pool that all live requests share
 * @param maxBatchedTokens the most tokens in one step
 * @param maxViewTokens the most that the vision stage makes of one view, which some models must read in a single step
 * @param cacheBytes on a CPU, the bound on idle prefixes that are parked outside the pool
 * @param systemPrompt opens a conversation that has no system message; may be empty
 */
public record LibllamaBackend(
        ModelSpec model,
        LlamaLibrary library,
        int contextTokens,
        int maxBatchedTokens,
        int maxViewTokens,
        long cacheBytes,
        String systemPrompt)
        implements Backend {
    public static final String NAME = "llamacpp.text.v2";

    /** llama.cpp has 256 sequence ids, and one must be left for a snapshot. */
    public static final int MAX_SLOTS = 255;

    /** As many ids again as there are slots keep prefixes for later prompts. */
    public static int sequences(int slots) {
        return Math.min(2 * slots, MAX_SLOTS + 1);
    }

    /** The most tokens that the engine must be able to compute at once. */
    public int largestStep() {
        return Math.max(maxBatchedTokens, maxViewTokens);
    }

    public LibllamaBackend sized(int context, long cache) {
        return new LibllamaBackend(model, library, context, maxBatchedTokens, maxViewTokens, cache, systemPrompt);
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
    public OptionalInt gpu() {
        return DeviceName.gpu(library.device());
    }
}
