package dev.segue.transcriber;

import dev.segue.deployment.backend.WhisperBackend;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;

/** Makes the stage that turns recordings into words, for a plan whose backend is a {@link WhisperBackend}. */
public final class Transcriber implements StageFactory {
    private final ModelStore store;

    public Transcriber(ModelStore store) {
        this.store = store;
    }

    @Override
    public void prepare(StageContext context) {
        prepared(context);
    }

    @Override
    public Stage<TranscribeRequest, TranscribeResponse> load(StageContext context) {
        WhisperBackend backend = backend(context);
        OnnxSession.requireDevice(backend.device());
        TranscriberWarmUp.decoding();
        return new TranscriberStage(context, backend, prepared(context));
    }

    private PreparedModel prepared(StageContext context) {
        WhisperBackend backend = backend(context);
        ModelSource source =
                ModelSource.parse(backend.model().source(), backend.model().artifactSha256());
        return store.prepare(source, WhisperRecipe.forDevice(backend.device()), context::progress);
    }

    private static WhisperBackend backend(StageContext context) {
        return (WhisperBackend) context.plan().backend();
    }
}
