package dev.segue.text;

import dev.segue.deployment.backend.LlamaLibrary;
import dev.segue.llama.Model;
import dev.segue.llama.current.CurrentLibrary;
import dev.segue.llama.current.Device;
import dev.segue.text.backend.bundled.BundledContext;
import dev.segue.text.backend.bundled.BundledLibrary;
import dev.segue.text.backend.current.CurrentContext;
import dev.segue.text.batch.EngineContext;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;

/** The two builds of llama.cpp. Each loads a model once for the whole run. */
public enum TestEngine {
    BUNDLED,
    CURRENT;

    private static final Map<List<Object>, Model> LOADED = new ConcurrentHashMap<>();

    public static LlamaLibrary library() {
        return new LlamaLibrary("cpu", TestModels.provided("SEGUE_TEST_LLAMA"));
    }

    public Model model(Path file) {
        return LOADED.computeIfAbsent(
                List.of(this, file), _ -> this == BUNDLED ? BundledLibrary.load(file) : cpu().load(List.of(file)));
    }

    public EngineContext context(Path file, int cells, int maxStep, int sequences) {
        return this == BUNDLED
                ? new BundledContext(model(file), cells, maxStep, sequences)
                : new CurrentContext(cpu(), model(file), cells, maxStep, sequences);
    }

    private static Device cpu() {
        return Device.of(CurrentLibrary.open(library().requireFolder()), OptionalInt.empty());
    }
}
