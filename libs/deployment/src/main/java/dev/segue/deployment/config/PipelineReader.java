package dev.segue.deployment.config;

import dev.segue.deployment.DeploymentException;
import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.plan.PipelinePlan;
import dev.segue.deployment.yaml.Section;
import dev.segue.deployment.yaml.Value;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the {@code pipelines} list, or makes one pipeline of all the stages. */
final class PipelineReader {
    private static final int MAX_PIPELINES = 256;
    private static final int MAX_LEXICON_WORDS = 2000;

    private record Range(double min, double max) {}

    /** The sampling defaults that are fractions, in the ranges that a request may use. */
    private static final Map<String, Range> FRACTIONS = Map.of(
            "temperature", new Range(0, 2),
            "top_p", new Range(0, 1),
            "min_p", new Range(0, 1),
            "presence_penalty", new Range(-2, 2),
            "frequency_penalty", new Range(-2, 2),
            "repetition_penalty", new Range(0.01, 2));

    private PipelineReader() {}

    /** {@code stageIds} are those of all the file's stages. */
    static List<PipelinePlan> readAll(Section top, List<Integer> stageIds) {
        Optional<Value> single = top.find("pipeline");
        Optional<Value> list = top.find("pipelines");
        if (list.isEmpty()) {
            return List.of(PipelinePlan.of(single.map(PipelineReader::name).orElse("omni"), stageIds));
        }
        if (single.isPresent()) {
            throw single.get().error("give pipeline (the name of the only one) or pipelines, not both.");
        }
        List<Value> items = list.get().items();
        if (!list.get().isList() || items.isEmpty() || items.size() > MAX_PIPELINES) {
            throw list.get().mustBe("a list of 1 to " + MAX_PIPELINES + " pipelines, with '- ' before each");
        }
        Map<String, PipelinePlan> byName = new LinkedHashMap<>();
        for (Value item : items) {
            PipelinePlan pipeline = read(item.section().allowing(Keys.PIPELINE, "in a pipeline"), stageIds);
            if (byName.put(pipeline.name(), pipeline) != null) {
                throw item.error("two pipelines are named " + Value.quote(pipeline.name()) + ".");
            }
        }
        // A filter that is left out by mistake would otherwise guard nothing, without a word.
        for (int id : stageIds) {
            if (byName.values().stream()
                    .noneMatch(pipeline -> pipeline.stageIds().contains(id))) {
                throw list.get().error("stage " + id + " is in no pipeline. Add it to one, or remove it.");
            }
        }
        return List.copyOf(byName.values());
    }

    /** Checks what can be known only once the stages have been read. */
    static void checkRoles(Section top, PipelinePlan pipeline, List<StageEntry> stages) {
        Map<StageRole, StageEntry> byRole = new EnumMap<>(StageRole.class);
        for (StageEntry stage : stages) {
            StageEntry earlier = pipeline.stageIds().contains(stage.stageId()) ? byRole.put(stage.role(), stage) : null;
            if (earlier != null && stage.role() != StageRole.FILTER) {
                throw new DeploymentException(stage.place() + ": stages " + earlier.stageId() + " and "
                        + stage.stageId()
                        + " are both a " + stage.role().label() + " in the pipeline " + Value.quote(pipeline.name())
                        + ". A pipeline has one stage in each role; use replicas for more processes,"
                        + " or pipelines to serve both.");
            }
        }
        StageEntry filter = byRole.get(StageRole.FILTER);
        if (filter != null && !byRole.containsKey(StageRole.THINKER)) {
            throw new DeploymentException(
                    filter.place() + ": a filter stands before or after a thinker, and the pipeline "
                            + Value.quote(pipeline.name()) + " has none.");
        }
        StageEntry thinker = byRole.get(StageRole.THINKER);
        if (thinker != null
                && pipeline.sampling().getOrDefault("max_new_tokens", 0.0)
                        > thinker.limits().maxNewTokens()) {
            throw top.require("pipelines")
                    .error("%s asks for more max_new_tokens than the %d that %s allows."
                            .formatted(
                                    Value.quote(pipeline.name()),
                                    thinker.limits().maxNewTokens(),
                                    thinker.title()));
        }
        if (!pipeline.systemPrompt().isEmpty() && !byRole.containsKey(StageRole.THINKER)) {
            throw top.require("pipelines")
                    .error(Value.quote(pipeline.name()) + " has a system_prompt, but no thinker.");
        }
    }

    private static PipelinePlan read(Section pipeline, List<Integer> known) {
        List<Integer> stageIds = new ArrayList<>();
        for (Value item : pipeline.require("stages").items()) {
            int id = (int) item.number(0, StageReader.MAX_STAGE_ID);
            if (!known.contains(id)) {
                throw item.error("no stage has the stage_id " + id + ". The stages are " + known + ".");
            }
            if (stageIds.contains(id)) {
                throw item.error("stage " + id + " is listed twice.");
            }
            stageIds.add(id);
        }
        if (stageIds.isEmpty()) {
            throw pipeline.require("stages").error("stages must hold at least one stage_id.");
        }
        return new PipelinePlan(
                // It travels in headers and URLs.
                pipeline.require("name")
                        .matching("\\w[\\w./:-]{0,127}", "up to 128 letters, digits and any of . _ - / :"),
                stageIds,
                pipeline.text("system_prompt", ""),
                pipeline.text("greeting", "").strip(),
                pipeline.find("voice").map(Value::word).orElse(""),
                lexicon(pipeline),
                sampling(pipeline));
    }

    private static Map<String, String> lexicon(Section pipeline) {
        Map<String, String> lexicon = pipeline.map("lexicon", spoken -> {
            spoken.keyAsValue()
                    .matching(
                            "(?U)\\w(?:\\S{0,46}\\w)?",
                            "one word of up to 48 characters, with no punctuation around it");
            return spoken.matching("\\S.{0,199}", "how the word sounds, in up to 200 characters");
        });
        if (lexicon.size() > MAX_LEXICON_WORDS) {
            throw pipeline.require("lexicon").error("a lexicon has at most " + MAX_LEXICON_WORDS + " words.");
        }
        return lexicon;
    }

    private static Map<String, Double> sampling(Section pipeline) {
        Map<String, Double> sampling = new HashMap<>();
        pipeline.find("sampling").ifPresent(given -> {
            Section section = given.section().allowing(Keys.SAMPLING, "under sampling");
            Keys.SAMPLING.forEach(key -> section.find(key).ifPresent(value -> sampling.put(key, number(value))));
        });
        return sampling;
    }

    private static double number(Value value) {
        Range range = FRACTIONS.get(value.key());
        return range == null
                ? value.number(value.key().equals("top_k") ? 0 : 1, Limits.MAX_TOKENS)
                : value.fraction(range.min(), range.max());
    }

    private static String name(Value name) {
        return name.matching("\\P{Cc}{1,200}", "a name of up to 200 characters");
    }
}
