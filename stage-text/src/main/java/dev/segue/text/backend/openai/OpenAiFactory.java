package dev.segue.text.backend.openai;

import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.text.external.Pins;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import java.util.Map;

/** {@code onServerLost} runs if a server that the stage started dies. */
record OpenAiFactory(OpenAiBackend backend, Map<String, String> environment, Runnable onServerLost)
        implements StageFactory {
    @Override
    public void prepare(StageContext context) {
        Pins.verify(backend.artifacts(), context);
    }

    @Override
    public Stage<ThinkRequest, ThinkResponse> load(StageContext context) {
        return new OpenAiStage(
                OpenAiServer.connect(backend, context, environment, onServerLost),
                backend,
                context.plan().limits());
    }
}
