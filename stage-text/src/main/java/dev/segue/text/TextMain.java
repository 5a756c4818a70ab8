package dev.segue.text;

import dev.segue.deployment.backend.Backend;
import dev.segue.deployment.backend.LibllamaBackend;
import dev.segue.deployment.backend.LlamaBackend;
import dev.segue.deployment.backend.LlamaServerBackend;
import dev.segue.deployment.backend.OpenAiBackend;
import dev.segue.kit.Stage;
import dev.segue.kit.StageApplication;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.text.builtin.LlamaStage;
import dev.segue.text.external.ExternalEngines;

/** The thinker's process. */
public final class TextMain implements StageFactory {
    public static void main(String[] args) {
        StageApplication.run(args, new TextMain());
    }

    @Override
    public void prepare(StageContext context) {
        switch (context.plan().backend()) {
            case LlamaBackend llama -> LlamaStage.prepare(context, llama.model());
            case LibllamaBackend llama -> LlamaStage.prepare(context, llama.model());
            default -> new ExternalEngines().prepare(context);
        }
    }

    @Override
    public Stage<?, ?> load(StageContext context) {
        return switch (context.plan().backend()) {
            case LlamaBackend llama -> LlamaStage.load(context, llama);
            case LibllamaBackend llama -> LlamaStage.load(context, llama);
            case LlamaServerBackend _, OpenAiBackend _ -> new ExternalEngines().load(context);
            case Backend other -> throw new IllegalArgumentException(other.name() + " is not a thinker.");
        };
    }
}
