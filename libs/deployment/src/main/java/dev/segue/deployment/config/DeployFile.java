package dev.segue.deployment.config;

import static dev.segue.deployment.ByteSizes.GIB;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.plan.GatewaySettings;
import dev.segue.deployment.plan.ModelPair;
import dev.segue.deployment.plan.PipelinePlan;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Source;
import dev.segue.deployment.yaml.Value;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A deploy.yaml as it is written, with its defaults filled in. Reading one touches neither models nor the network.
 *
 * @param stages by stage id
 */
public record DeployFile(
        List<PipelinePlan> pipelines,
        boolean asyncChunk,
        List<StageEntry> stages,
        Duration stageInitTimeout,
        Duration initTimeout,
        GatewaySettings gateway) {
    private static final String DEFAULT_PIPELINE = """
            stages:
              - {stage_id: 0, backend: {name: onnx.whisper.v1}}
              - {stage_id: 1, backend: {name: onnx.idefics3.v1}}
              - {stage_id: 2, backend: {name: llamacpp.text.v1}}
              - {stage_id: 3, backend: {name: onnx.piper.v1}}
            """;

    /** About as many listeners as one GPU serves. */
    private static final int GPU_SESSIONS = 512;

    /** Reads a file, or gives the default pipeline for null. */
    public static DeployFile read(@Nullable Path config) {
        if (config == null) {
            // Not the working directory: a folder there must not stand in for a default model of the same name.
            return parse(DEFAULT_PIPELINE, new Source("the default pipeline", Path.of("/"), Keys::home));
        }
        String text = Source.text(config);
        Path folder = Objects.requireNonNull(config.toAbsolutePath().getParent());
        return parse(text, new Source(config.toString(), folder, Keys::home));
    }

    public static DeployFile parse(String yaml, Path baseDir) {
        return parse(yaml, new Source("deploy.yaml", baseDir.toAbsolutePath(), Keys::home));
    }

    /** The stages in that role, of all the pipelines that use the stage with that id. */
    public List<StageEntry> beside(int stageId, StageRole role) {
        return stages.stream()
                .filter(stage -> stage.role() == role)
                .filter(stage -> pipelines.stream()
                        .anyMatch(pipeline -> pipeline.stageIds().containsAll(List.of(stageId, stage.stageId()))))
                .toList();
    }

    /** The models that the stage's pipelines join by embeddings. */
    public ModelPair pairOf(int stageId) {
        return new ModelPair(embeddingModel(stageId, StageRole.VISION), embeddingModel(stageId, StageRole.THINKER));
    }

    /**
     * A mesh for one question: one pipeline, with only these roles. A thinker keeps its filters.
     *
     * @param name empty for the first pipeline
     */
    public DeployFile keeping(String name, Set<StageRole> roles) {
        PipelinePlan pipeline = pipelines.stream()
                .filter(each -> name.isEmpty() || each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new DeploymentException("There is no pipeline " + Value.quote(name) + ". There are "
                        + pipelines.stream().map(PipelinePlan::name).toList() + "."));
        List<StageEntry> kept = stages.stream()
                .filter(stage -> pipeline.stageIds().contains(stage.stageId()))
                .filter(stage -> roles.contains(stage.role() == StageRole.FILTER ? StageRole.THINKER : stage.role()))
                .toList();
        if (kept.isEmpty()) {
            List<String> labels = roles.stream().sorted().map(StageRole::label).toList();
            throw new DeploymentException("The pipeline has no " + String.join(" or ", labels) + " stage.");
        }
        List<Integer> ids = kept.stream().map(StageEntry::stageId).toList();
        PipelinePlan narrowed = pipeline.withStages(
                pipeline.stageIds().stream().filter(ids::contains).toList());
        return new DeployFile(List.of(narrowed), asyncChunk, kept, stageInitTimeout, initTimeout, gateway);
    }

    /** Hosts may keep a local model in different folders, so it goes by its last name. */
    private String embeddingModel(int stageId, StageRole role) {
        String source = beside(stageId, role).stream()
                .findFirst()
                .flatMap(stage -> stage.backend().embeddingModel())
                .map(ModelSpec::source)
                .orElse("");
        return source.startsWith("/") ? source.substring(source.lastIndexOf('/') + 1) : source;
    }

    private static DeployFile parse(String yaml, Source source) {
        Section top = source.parse(yaml, "a list of stages").allowing(Keys.TOP, "at the top level");
        Duration stageInitTimeout =
                top.find("stage_init_timeout").map(Value::duration).orElse(Duration.ofMinutes(5));
        SortedMap<Integer, Section> written = StageReader.find(top);
        List<PipelinePlan> pipelines = PipelineReader.readAll(top, List.copyOf(written.keySet()));
        List<StageEntry> stages = StageReader.readAll(top, written, pipelines);
        pipelines.forEach(pipeline -> PipelineReader.checkRoles(top, pipeline, stages));
        boolean thinksOnGpu = stages.stream()
                .anyMatch(stage -> stage.role() == StageRole.THINKER
                        && stage.backend().gpu().isPresent());
        GatewaySettings defaults =
                thinksOnGpu ? GatewaySettings.DEFAULTS.holding(GPU_SESSIONS, GIB) : GatewaySettings.DEFAULTS;
        return new DeployFile(
                pipelines,
                top.find("async_chunk").map(Value::flag).orElse(true),
                stages,
                stageInitTimeout,
                top.find("init_timeout").map(Value::duration).orElse(stageInitTimeout.multipliedBy(2)),
                top.find("gateway").map(section -> gateway(section, defaults)).orElse(defaults));
    }

    private static GatewaySettings gateway(Value value, GatewaySettings defaults) {
        Section section = value.section().allowing(Keys.GATEWAY, "under gateway");

        return new GatewaySettings(
                section.find("liveness_timeout").map(DeployFile::liveness).orElse(defaults.livenessTimeout()),
                section.find("stalled_client_timeout").map(Value::duration).orElse(defaults.stalledClientTimeout()),
                section.find("drain_timeout").map(Value::duration).orElse(defaults.drainTimeout()),
                section.find("max_request_bytes").map(StageReader::messageBytes).orElse(defaults.maxRequestBytes()),
                section.list(
                        "image_url_hosts",
                        host -> host.matching("[^\\s/@]+", "a host such as images.example.com, without a scheme")
                                .toLowerCase(Locale.ROOT)),
                section.list(
                        "allowed_origins",
                        origin -> origin.matching(
                                        "(?i)[a-z][a-z0-9+.-]*://[^\\s/]+/?", "an origin such as https://example.com")
                                .replaceAll("/$", "")
                                .toLowerCase(Locale.ROOT)),
                section.list("peers", StageReader::address),
                section.find("history_tokens")
                        .map(tokens -> OptionalInt.of((int) tokens.number(1, 1 << 24)))
                        .orElse(defaults.historyTokens()),
                section.number("max_sessions", 1, 1 << 20, defaults.maxSessions()),
                section.bytes("max_embedding_bytes", 1, defaults.maxEmbeddingBytes()),
                section.bytes("max_reply_bytes", 1, defaults.maxReplyBytes()),
                section.find("keys_file").map(Value::path).orElse(null),
                section.find("session_webhook").map(Value::url).orElse(null));
    }

    private static Duration liveness(Value value) {
        Duration timeout = value.duration();
        if (timeout.toMillis() < 500) {
            throw value.mustBe("at least 500ms, which is two heartbeats");
        }
        return timeout;
    }
}
