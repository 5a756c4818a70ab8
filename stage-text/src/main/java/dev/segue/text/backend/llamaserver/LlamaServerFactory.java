package dev.segue.text.backend.llamaserver;

import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.text.external.Pins;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;

/** {@code onServerLost} runs if the server dies. */
record LlamaServerFactory(LlamaServerBackend backend, Runnable onServerLost) implements StageFactory {
    @Override
    public void prepare(StageContext context) {
        Pins.verify(LlamaServer.files(backend), context);
    }

    @Override
    public Stage<ThinkRequest, ThinkResponse> load(StageContext context) {
        return new LlamaServerStage(
                LlamaServer.start(backend, context, onServerLost),
                backend,
                context.plan().limits());
    }
}
