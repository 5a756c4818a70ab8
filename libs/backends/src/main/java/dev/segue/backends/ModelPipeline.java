package dev.segue.backends;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.backend.DeviceName;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.yaml.Value;
import dev.segue.models.Digests;
import dev.segue.models.Disk;
import dev.segue.models.GgufSet;
import dev.segue.models.ModelException;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import dev.segue.talker.backend.piper.PiperBackend;
import dev.segue.text.backend.current.LibllamaBackend;
import dev.segue.transcriber.backend.whisper.WhisperBackend;
import dev.segue.vision.backend.idefics3.Idefics3Backend;
import dev.segue.vision.backend.mtmd.MtmdBackend;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;

/** The pipeline that {@code --model} and {@code --device} stand for, as a deploy.yaml. */
public final class ModelPipeline {
    private ModelPipeline() {}

    /**
     * Writes the default pipeline with that model as its thinker, and the model's own encoder, if it has one, as vision.
     * This reads the names of the model's files, and downloads no weights.
     *
     * @param model as {@code model} takes it, with a path relative to the working directory; null for the default model
     * @return a file under {@code SEGUE_HOME} that is named for its content
     */
    public static Path write(@Nullable String model, String device, Map<String, String> environment) {
        if (!device.matches(DeviceName.PATTERN)) {
            throw new DeploymentException("--device must be cpu, cuda or cuda:N, not " + Value.quote(device) + ".");
        }
        ModelStore store = ModelStore.fromEnvironment(environment);
        try {
            String yaml = yaml(store, model == null ? ModelSpec.DEFAULT_VLM : source(model), device);
            Path file = store.home()
                    .resolve("pipelines")
                    .resolve(Digests.ofText(yaml).substring(0, 16) + ".yaml");
            Disk.writeAtomically(file, yaml.getBytes(UTF_8));
            return file;
        } catch (ModelException e) {
            throw new DeploymentException(String.valueOf(e.getMessage()), e);
        }
    }

    private static String source(String model) {
        boolean local = model.toLowerCase(Locale.ROOT).endsWith(".gguf") || new File(model).exists();
        return local ? new File(model).getAbsolutePath() : model;
    }

    private static String yaml(ModelStore store, String source, String device) {
        Optional<GgufSet> gguf = GgufSet.find(store, source);
        List<Map<String, Object>> stages = new ArrayList<>();
        stages.add(stage(0, WhisperBackend.NAME, Map.of()));
        if (gguf.flatMap(GgufSet::projector).isPresent()) {
            stages.add(stage(1, MtmdBackend.NAME, Map.of("model", source, "device", device)));
        } else if (gguf.isEmpty()
                && store.open(ModelSource.parse(source)).config().has("vision_config")) {
            stages.add(stage(1, Idefics3Backend.NAME, Map.of("model", source)));
        }
        stages.add(stage(2, LibllamaBackend.NAME, Map.of("model", source, "device", device)));
        stages.add(stage(3, PiperBackend.NAME, Map.of()));
        return new Yaml().dump(Map.of("stages", stages));
    }

    private static Map<String, Object> stage(int id, String name, Map<String, String> settings) {
        Map<String, String> backend = new LinkedHashMap<>(Map.of("name", name));
        backend.putAll(new TreeMap<>(settings));
        return new TreeMap<>(Map.of("stage_id", id, "backend", backend)).reversed();
    }
}
