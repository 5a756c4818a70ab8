package dev.segue.text.builtin;

import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.llama.Model;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.text.batch.Engine;
import dev.segue.text.format.ReplyShapes;
import dev.segue.text.prompt.Openings;
import dev.segue.text.prompt.Prompter;
import dev.segue.text.prompt.ViewRules;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * A loaded model, and what its calls share.
 *
 * @param cells those of the engine's pool, so that a request that has been promised room always finds it. A sequence
 *     must be closed before its lease is
 */
record Thinker(
        Model model,
        Prompter prompter,
        Openings openings,
        Engine engine,
        Allotment cells,
        ReplyShapes shapes,
        RequestLimits limits)
        implements AutoCloseable {
    static Thinker of(Loaded loaded, StagePlan plan, IntSupplier threads) {
        Limits limits = plan.limits();
        String systemPrompt = plan.backend().systemPrompt();
        Model model = loaded.model();
        int pool = loaded.context().traits().cells();
        int sequenceTokens = model.trainedTokens() > 0 ? Math.min(pool, model.trainedTokens()) : pool;
        Prompter prompter =
                new Prompter(model, ViewRules.of(model, loaded.maxBidirectionalRows()), systemPrompt, sequenceTokens);
        List<String> instructions = Stream.concat(Stream.of(systemPrompt), plan.instructions().stream())
                .filter(text -> !text.isEmpty())
                .toList();
        // Beside a GPU the library only looks tokens up, and more threads would spin on the samplers' cores.
        return new Thinker(
                model,
                prompter,
                new Openings(prompter, instructions),
                new Engine(loaded.context(), loaded.settings(), loaded.isOnGpu() ? () -> 1 : threads),
                new Allotment("the thinker's context", pool, Thinker::full),
                new ReplyShapes(),
                new RequestLimits(sequenceTokens, limits.maxNewTokens(), limits.maxTextBytes()));
    }

    private static SegueException full(Allotment.Shortfall lack) {
        return SegueException.full(
                "context_tokens",
                "The request needs %d tokens of context, and other requests leave %d of %d. Try again shortly."
                        .formatted(lack.wanted(), lack.available(), lack.capacity()));
    }

    @Override
    public void close() {
        engine.close();
        model.close();
    }
}
