package dev.segue.text.backend.openai;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.BackendType;
import dev.segue.deployment.backend.Footprint;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.backend.StatedBudget;
import dev.segue.deployment.ledger.Ledger;
import dev.segue.deployment.model.Catalogue;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Value;
import dev.segue.kit.HostedBackend;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.relay.RelaySizing;
import dev.segue.relay.RemoteApi;
import dev.segue.text.external.EngineProcess;
import dev.segue.text.external.PinnedFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A thinker on any OpenAI-compatible server.
 *
 * @param speaks whether the model takes recordings and pictures itself and answers with speech
 * @param command if not empty, the stage starts and supervises the server with it
 * @param artifacts files that are checked before the command runs
 */
public record OpenAiBackend(
        RemoteApi api,
        boolean speaks,
        List<String> command,
        List<PinnedFile> artifacts,
        @Nullable Path logFile,
        int contextTokens,
        String systemPrompt)
        implements HostedBackend {
    public static final String NAME = "external.openai.v1";

    public static final class Type extends BackendType {
        public Type() {
            super(
                    NAME,
                    StageRole.THINKER,
                    RemoteApi.KEYS + " speaks command artifact_sha256 log_file max_input_audio_s max_output_audio_s");
        }

        @Override
        public Backend read(Section settings, Neighbours neighbours) {
            List<String> command = settings.find("command").map(Type::command).orElse(List.of());
            for (String key : List.of("artifact_sha256", "log_file")) {
                if (command.isEmpty() && settings.find(key).isPresent()) {
                    throw settings.require(key).error(key + " applies only to a server that a command starts.");
                }
            }
            return new OpenAiBackend(
                    RemoteApi.read(settings),
                    settings.find("speaks").map(Value::flag).orElse(false),
                    command,
                    List.copyOf(settings.map(
                                    "artifact_sha256",
                                    pin -> new PinnedFile(pin.keyAsValue().path(), pin.sha256()))
                            .values()),
                    settings.find("log_file").map(Value::path).orElse(null),
                    settings.number("context_tokens", 16, Limits.MAX_TOKENS, 8192),
                    settings.text("system_prompt", ""));
        }

        private static List<String> command(Value value) {
            if (!value.isList() || value.items().isEmpty()) {
                throw value.error("command must be a list of words, such as [vllm, serve, MODEL]. No shell reads it.");
            }
            List<String> words =
                    new ArrayList<>(value.items().stream().map(Value::text).toList());
            if (words.getFirst().contains("/")) {
                words.set(0, value.items().getFirst().path().toString());
            }
            return List.copyOf(words);
        }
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
        return api.summary();
    }

    @Override
    public Site site() {
        return command.isEmpty() ? Site.ELSEWHERE : Site.IN_CHILD;
    }

    @Override
    public Footprint footprint(Limits limits, Catalogue models) {
        return RelaySizing.of(limits);
    }

    @Override
    public Optional<String> objection(StatedBudget budget, Catalogue models) {
        if (command.isEmpty()) {
            return Optional.empty();
        }
        if (budget.replicas() > 1) {
            return Optional.of(
                    "replicas must be 1 with a command, since each would start a server at the same base_url.");
        }
        return Optional.of(
                        "Segue cannot work out how much memory its command needs. State resource_budget.demands.host_ram, or memory_overhead_bytes.")
                .filter(_ -> !budget.demands().containsKey(Ledger.HOST_RAM) && budget.overheadBytes() == 0);
    }

    @Override
    public StageFactory factory(ModelStore store) {
        return new OpenAiFactory(this, System.getenv(), EngineProcess::endStage);
    }
}
