package dev.segue.deployment.plan;

import java.util.List;
import java.util.Map;

/**
 * A named choice of stages, with what its requests get unless they say otherwise.
 *
 * @param stageIds at most one stage in each role, and any number of filters, which run in this order
 * @param systemPrompt opens a conversation that has no system message; may be empty
 * @param greeting said word for word at the start of a live session; may be empty
 * @param voice for a request that names none; empty for the talker's first
 * @param lexicon from a written word to how its voices are to say it
 * @param sampling by the names of the fields of {@code segue.v1.Sampling}
 */
public record PipelinePlan(
        String name,
        List<Integer> stageIds,
        String systemPrompt,
        String greeting,
        String voice,
        Map<String, String> lexicon,
        Map<String, Double> sampling) {
    public PipelinePlan {
        stageIds = List.copyOf(stageIds);
        lexicon = Map.copyOf(lexicon);
        sampling = Map.copyOf(sampling);
    }

    public static PipelinePlan of(String name, List<Integer> stageIds) {
        return new PipelinePlan(name, stageIds, "", "", "", Map.of(), Map.of());
    }

    public PipelinePlan withStages(List<Integer> others) {
        return new PipelinePlan(name, others, systemPrompt, greeting, voice, lexicon, sampling);
    }
}
