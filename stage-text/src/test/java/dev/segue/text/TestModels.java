package dev.segue.text;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.segue.deployment.model.ModelSpec;
import dev.segue.llama.Model;
import dev.segue.models.ModelStore;
import dev.segue.models.Progress;
import dev.segue.text.gguf.GgufFile;
import java.nio.file.Path;

/** The models that tests run. */
public final class TestModels {
    public static final String VISION = "HuggingFaceTB/SmolVLM-500M-Instruct";

    /** Three times as fast, for tests that do not care what it says. */
    public static final String TEXT = "HuggingFaceTB/SmolLM2-135M-Instruct";

    public static final int THREADS = Integer.getInteger(
            "segue.test.threads", Math.min(4, Runtime.getRuntime().availableProcessors()));

    private TestModels() {}

    public static Path file(String name) {
        return GgufFile.of(ModelStore.fromEnvironment(), ModelSpec.of(name), Progress.NONE)
                .shards()
                .getFirst();
    }

    /** A tiny model of random weights, as scripts/models writes it. */
    public static Path random(String family) {
        return provided("SEGUE_TEST_MODELS").resolve(family).resolve(family + ".gguf");
    }

    /** A folder that ./check makes. Without it the test is skipped. */
    static Path provided(String variable) {
        String folder = System.getenv(variable);
        assumeTrue(folder != null, variable + " is not set");
        return Path.of(folder);
    }

    /** On the bundled engine. */
    public static Model model(String name) {
        return TestEngine.BUNDLED.model(file(name));
    }
}
