package dev.segue.text.builtin;

import dev.segue.deployment.model.ModelSpec;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.text.gguf.GgufFile;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import java.util.function.BiFunction;

/** Makes a thinker that runs in this process. The backends differ only in the engine that they open. */
public record ThinkerFactory(ModelStore store, ModelSpec model, BiFunction<GgufFile, StagePlan, Loaded> engine)
        implements StageFactory {
    @Override
    public void prepare(StageContext context) {
        var _ = GgufFile.of(store, model, context::progress);
    }

    @Override
    public Stage<ThinkRequest, ThinkResponse> load(StageContext context) {
        GgufFile file = GgufFile.of(store, model, context::progress);
        return LlamaStage.start(context, engine.apply(file, context.plan()), model, file);
    }
}
