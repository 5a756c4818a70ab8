package dev.segue.text.backend.bundled;

import dev.segue.deployment.backend.DeviceName;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.llama.Model;
import dev.segue.text.batch.Engine;
import dev.segue.text.batch.EngineContext;
import dev.segue.text.builtin.Loaded;
import dev.segue.text.gguf.GgufFile;

/** Opens a model on llama.cpp b4916. */
final class BundledEngine {
    private BundledEngine() {}

    static Loaded open(LlamaBackend backend, GgufFile file, StagePlan plan) {
        int cells = backend.contextTokens();
        int step = Math.min(backend.maxBatchedTokens(), cells);
        Model model = BundledLibrary.load(file.shards().getFirst());
        // An ended sequence keeps its id until the next step, while its successor has another.
        EngineContext context = Loaded.within(
                model,
                () -> new BundledContext(model, cells, step, 2 * plan.limits().slots()));
        return new Loaded(
                model,
                context,
                Engine.Settings.forCpu(step, backend.cacheBytes()),
                0,
                DeviceName.CPU,
                DeviceName.CPU,
                Loaded.limits(cells, step, backend.cacheBytes()));
    }
}
