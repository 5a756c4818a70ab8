package dev.segue.text.backend.current;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.backend.LlamaLibrary;
import dev.segue.deployment.backend.OnLibllama;
import dev.segue.deployment.backend.Sizing;
import dev.segue.deployment.backend.VisionBackend;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.model.DecoderShape;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.yaml.Section;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.text.builtin.ThinkerDefaults;
import dev.segue.text.builtin.ThinkerFactory;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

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
        implements HostedBackend, OnLibllama {
    public static final String NAME = "llamacpp.text.v2";

    /** llama.cpp has 256 sequence ids, and one must be left for a snapshot. */
    public static final int MAX_SLOTS = 255;

    /** The planner lowers it to what the device has room for. */
    private static final int GPU_SLOTS = 128;

    public static final class Type extends BackendType {
        /** A step on a GPU cannot be stopped. With an 8B model this many take about 50 ms, and more would be no quicker. */
        private static final int GPU_BATCHED_TOKENS = 512;

        public Type() {
            super(NAME, StageRole.THINKER, "model artifact_sha256 max_num_batched_tokens cache_bytes device library");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            LlamaLibrary library = LlamaLibrary.read(settings);
            if (library.onGpu() && settings.find("cache_bytes").isPresent()) {
                throw settings.require("cache_bytes")
                        .error("cache_bytes applies only on a CPU. A GPU keeps prefixes in context_tokens.");
            }
            settings.number("max_num_seqs", 1, MAX_SLOTS, 1);
            return new LibllamaBackend(
                    ModelSpec.read(settings),
                    library,
                    ThinkerDefaults.contextTokens(settings),
                    ThinkerDefaults.batchedTokens(
                            settings, library.onGpu() ? GPU_BATCHED_TOKENS : ThinkerDefaults.BATCHED_TOKENS),
                    neighbours.in(StageRole.VISION).stream()
                            .mapToInt(vision -> ((VisionBackend) vision).maxViewTokens())
                            .max()
                            .orElse(0),
                    settings.bytes("cache_bytes", 0, 0),
                    settings.text("system_prompt", ""));
        }
    }

    /** As many ids again as there are slots keep prefixes for later prompts. */
    public static int sequences(int slots) {
        return Math.min(2 * slots, MAX_SLOTS + 1);
    }

    /** The most tokens that the engine must be able to compute at once. */
    public int largestStep() {
        return Math.max(maxBatchedTokens, maxViewTokens);
    }

    LibllamaBackend holding(int context, long cache) {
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
    public String summary() {
        return "%s, with %d tokens of context".formatted(model.source(), contextTokens);
    }

    @Override
    public Optional<ModelSpec> embeddingModel() {
        return Optional.of(model);
    }

    /** One token of a picture takes up to 80 KiB on its way here. */
    @Override
    public Limits defaultLimits() {
        Limits usual = Limits.defaults(role());
        return library.onGpu()
                ? usual.withSlots(GPU_SLOTS).withRoom(GPU_QUEUE_LENGTH, ByteSizes.GIB)
                : usual.withRoom(usual.queueLength(), 128 * ByteSizes.MIB);
    }

    @Override
    public Set<String> sizedKeys() {
        return library.onGpu() ? Set.of("context_tokens", "max_num_seqs") : Set.of("cache_bytes");
    }

    @Override
    public Sizing.Result sized(Sizing given) {
        DecoderShape shape = given.models().decoder(model);
        return library.onGpu()
                ? LibllamaSizing.sizeForGpu(given, this, shape)
                : LibllamaSizing.sizeForCpu(given, this, shape);
    }

    @Override
    public Footprint footprint(Limits limits, Catalogue models) {
        return LibllamaSizing.of(this, limits, models.decoder(model));
    }

    /** Each token reads all the weights, which takes a tenth longer from small pages in fragmented memory. */
    @Override
    public Map<String, String> environment() {
        return Map.of("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return new ThinkerFactory(store, model, (file, plan) -> CurrentEngine.open(this, file, plan));
    }
}
