package dev.segue.text.backend.llamaserver;

import dev.segue.deployment.ByteSizes;
import dev.segue.deployment.Executables;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.backend.StatedBudget;
import dev.segue.deployment.host.Gpus;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Value;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.GgufNames;
import dev.segue.models.ModelStore;
import dev.segue.text.external.EngineProcess;
import dev.segue.text.external.PinnedFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A llama-server process that the stage supervises.
 *
 * @param shards the model's files, in order
 * @param device {@code cpu}, or a device as llama-server lists it, such as {@code CUDA0}
 * @param expectedDeviceName what the server must call that device, if it matters
 * @param systemPrompt opens a conversation that has no system message; may be empty
 */
public record LlamaServerBackend(
        List<PinnedFile> shards,
        @Nullable PinnedFile mmproj,
        PinnedFile server,
        @Nullable Path logFile,
        String device,
        @Nullable String expectedDeviceName,
        int contextTokens,
        int maxBatchedTokens,
        String systemPrompt)
        implements HostedBackend {
    public static final String NAME = "external.llamacpp.text.v1";

    public static final class Type extends BackendType {
        /** llama-server notices an abort only between batches: 1.4 s in a long CPU prefill at 32, and 10 s by default. */
        private static final int CPU_BATCHED_TOKENS = 32;

        private static final int GPU_BATCHED_TOKENS = 512;

        public Type() {
            super(
                    NAME,
                    StageRole.THINKER,
                    "model_file model_sha256 mmproj_file mmproj_sha256 server_bin server_sha256 log_file device expected_device_name max_num_batched_tokens");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            String device = settings.find("device")
                    .map(Value::word)
                    .filter(name -> !name.equalsIgnoreCase("cpu"))
                    .orElse("cpu");
            Optional<Value> mmproj = settings.find("mmproj_file");
            if (mmproj.isEmpty() && settings.find("mmproj_sha256").isPresent()) {
                throw settings.require("mmproj_sha256").error("mmproj_sha256 needs an mmproj_file.");
            }
            return new LlamaServerBackend(
                    shards(settings.require("model_file").path(), settings),
                    mmproj.map(file -> pinned(file.path(), settings, "mmproj_sha256"))
                            .orElse(null),
                    pinned(program(settings.wordOr("server_bin", "llama-server")), settings, "server_sha256"),
                    settings.find("log_file").map(Value::path).orElse(null),
                    device,
                    settings.find("expected_device_name").map(Value::word).orElse(null),
                    settings.number("context_tokens", 16, Limits.MAX_TOKENS, 4096),
                    settings.number(
                            "max_num_batched_tokens",
                            1,
                            1 << 16,
                            device.equals("cpu") ? CPU_BATCHED_TOKENS : GPU_BATCHED_TOKENS),
                    settings.text("system_prompt", ""));
        }

        /** A bare name that is not beside the file is looked for on PATH. */
        private static Path program(Value value) {
            return value.word().contains("/") || value.existsBesideFile()
                    ? value.path()
                    : Executables.find(value.word()).orElseGet(value::path);
        }

        /** A pin on the first shard alone would pass for one on the whole model. */
        private static List<PinnedFile> shards(Path first, Section settings) {
            List<String> names = GgufNames.shards(String.valueOf(first.getFileName()));
            List<String> pins = settings
                    .find("model_sha256")
                    .map(value -> value.isList() ? value.items() : List.of(value))
                    .orElse(List.of())
                    .stream()
                    .map(Value::sha256)
                    .toList();
            if (!pins.isEmpty() && pins.size() != names.size()) {
                throw settings.require("model_sha256")
                        .error("model_sha256 must list one SHA-256 for each of the model's %d files, in order."
                                .formatted(names.size()));
            }
            return IntStream.range(0, names.size())
                    .mapToObj(index -> new PinnedFile(
                            first.resolveSibling(names.get(index)), pins.isEmpty() ? null : pins.get(index)))
                    .toList();
        }

        private static PinnedFile pinned(Path file, Section settings, String key) {
            return new PinnedFile(file, settings.find(key).map(Value::sha256).orElse(null));
        }
    }

    /** The file that the server is given. */
    public PinnedFile model() {
        return shards.getFirst();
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
        return model().path().toString();
    }

    @Override
    public Site site() {
        return Site.IN_CHILD;
    }

    @Override
    public Footprint footprint(Limits limits, Catalogue models) {
        return LlamaServerSizing.of(this, limits, models);
    }

    @Override
    public Optional<String> objection(StatedBudget budget, Catalogue models) {
        long needed = device.equals("cpu") ? 0 : LlamaServerSizing.deviceBytes(this, models);
        return Optional.ofNullable(budget.demands().get(Gpus.pool(0)))
                .filter(demand -> needed > demand)
                .map(demand ->
                        "its weights and key-value cache exceed reservation: they take %s, but its gpu_ram demand is %s. Raise the demand, or lower context_tokens."
                                .formatted(ByteSizes.exact(needed), ByteSizes.exact(demand)));
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return new LlamaServerFactory(this, EngineProcess::endStage);
    }
}
