package dev.segue.text.builtin;

import dev.segue.deployment.StagePlan;
import dev.segue.deployment.backend.DeviceName;
import dev.segue.deployment.backend.LibllamaBackend;
import dev.segue.deployment.backend.LlamaBackend;
import dev.segue.llama.Model;
import dev.segue.llama.current.CurrentLibrary;
import dev.segue.llama.current.Device;
import dev.segue.text.batch.Engine;
import dev.segue.text.batch.EngineContext;
import dev.segue.text.engine.bundled.BundledContext;
import dev.segue.text.engine.bundled.BundledLibrary;
import dev.segue.text.engine.current.CurrentContext;
import dev.segue.text.gguf.GgufFile;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A model and its context, on either engine.
 *
 * @param maxBidirectionalRows the largest view that it can compute without a causal mask
 * @param device as {@code device} asks for it
 * @param observedDevice as the library describes it
 * @param limits its own, by their names in deploy.yaml
 */
record Loaded(
        Model model,
        EngineContext context,
        Engine.Settings settings,
        int maxBidirectionalRows,
        String device,
        String observedDevice,
        Map<String, Long> limits) {
    static Loaded of(LlamaBackend backend, GgufFile file, StagePlan plan) {
        int cells = backend.contextTokens();
        int step = Math.min(backend.maxBatchedTokens(), cells);
        Model model = BundledLibrary.load(file.shards().getFirst());
        // An ended sequence keeps its id until the next step, while its successor has another.
        EngineContext context = within(
                model,
                () -> new BundledContext(model, cells, step, 2 * plan.limits().slots()));
        return new Loaded(
                model,
                context,
                Engine.Settings.forCpu(step, backend.cacheBytes()),
                0,
                DeviceName.CPU,
                DeviceName.CPU,
                limits(cells, step, backend.cacheBytes()));
    }

    static Loaded of(LibllamaBackend backend, GgufFile file, StagePlan plan) {
        Device device = Device.of(CurrentLibrary.open(backend.library().requireFolder()), backend.gpu());
        int cells = backend.contextTokens();
        int step = Math.min(backend.maxBatchedTokens(), cells);
        int largest = Math.min(backend.largestStep(), cells);
        Model model = device.load(file.shards());
        EngineContext context = within(
                model,
                () -> new CurrentContext(
                        device,
                        model,
                        cells,
                        largest,
                        LibllamaBackend.sequences(plan.limits().slots())));
        Engine.Settings settings = device.isGpu()
                ? Engine.Settings.forGpu(step, cells, plan.threads())
                : Engine.Settings.forCpu(step, backend.cacheBytes());
        return new Loaded(
                model,
                context,
                settings,
                largest,
                backend.library().device(),
                device.description(),
                limits(cells, step, backend.cacheBytes()));
    }

    boolean isOnGpu() {
        return !device.equals(DeviceName.CPU);
    }

    private static EngineContext within(Model model, Supplier<EngineContext> open) {
        try {
            return open.get();
        } catch (RuntimeException e) {
            model.close();
            throw e;
        }
    }

    private static Map<String, Long> limits(long cells, long step, long cacheBytes) {
        return Map.of("context_tokens", cells, "max_num_batched_tokens", step, "cache_bytes", cacheBytes);
    }
}
