package dev.segue.text.builtin;

import dev.segue.deployment.backend.DeviceName;
import dev.segue.llama.Model;
import dev.segue.text.batch.Engine;
import dev.segue.text.batch.EngineContext;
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
public record Loaded(
        Model model,
        EngineContext context,
        Engine.Settings settings,
        int maxBidirectionalRows,
        String device,
        String observedDevice,
        Map<String, Long> limits) {
    boolean isOnGpu() {
        return !device.equals(DeviceName.CPU);
    }

    /** Closes the model if its context cannot be opened. */
    public static EngineContext within(Model model, Supplier<EngineContext> open) {
        try {
            return open.get();
        } catch (RuntimeException e) {
            model.close();
            throw e;
        }
    }

    public static Map<String, Long> limits(long cells, long step, long cacheBytes) {
        return Map.of("context_tokens", cells, "max_num_batched_tokens", step, "cache_bytes", cacheBytes);
    }
}
