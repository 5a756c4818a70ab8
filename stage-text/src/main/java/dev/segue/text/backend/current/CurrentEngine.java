package dev.segue.text.backend.current;

import dev.segue.deployment.plan.StagePlan;
import dev.segue.llama.Model;
import dev.segue.llama.current.CurrentLibrary;
import dev.segue.llama.current.Device;
import dev.segue.text.batch.Engine;
import dev.segue.text.batch.EngineContext;
import dev.segue.text.builtin.Loaded;
import dev.segue.text.gguf.GgufFile;

/** Opens a model on llama.cpp 1.0. */
final class CurrentEngine {
    private CurrentEngine() {}

    static Loaded open(LibllamaBackend backend, GgufFile file, StagePlan plan) {
        Device device = Device.of(CurrentLibrary.open(backend.library().requireFolder()), backend.gpu());
        int cells = backend.contextTokens();
        int step = Math.min(backend.maxBatchedTokens(), cells);
        int largest = Math.min(backend.largestStep(), cells);
        Model model = device.load(file.shards());
        EngineContext context = Loaded.within(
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
                Loaded.limits(cells, step, backend.cacheBytes()));
    }
}
