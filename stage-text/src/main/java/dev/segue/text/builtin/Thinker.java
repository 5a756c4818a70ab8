package dev.segue.text.builtin;

import dev.segue.deployment.Limits;
import dev.segue.llama.Model;
import dev.segue.text.batch.Engine;
import dev.segue.text.batch.Leases;
import dev.segue.text.prompt.Prompter;
import dev.segue.text.prompt.ViewRules;
import java.util.function.IntSupplier;

/** A loaded model, and what its calls share. */
record Thinker(Model model, Prompter prompter, Engine engine, Leases leases, RequestLimits limits)
        implements AutoCloseable {
    static Thinker of(Loaded loaded, Limits limits, String systemPrompt, IntSupplier threads) {
        Model model = loaded.model();
        int pool = loaded.context().traits().cells();
        int sequenceTokens = model.trainedTokens() > 0 ? Math.min(pool, model.trainedTokens()) : pool;
        // Beside a GPU the library only looks tokens up, and more threads would spin on the samplers' cores.
        return new Thinker(
                model,
                new Prompter(model, ViewRules.of(model, loaded.maxBidirectionalRows()), systemPrompt, sequenceTokens),
                new Engine(loaded.context(), loaded.settings(), loaded.isOnGpu() ? () -> 1 : threads),
                new Leases(pool),
                new RequestLimits(sequenceTokens, limits.maxNewTokens(), limits.maxTextBytes()));
    }

    @Override
    public void close() {
        engine.close();
        model.close();
    }
}
