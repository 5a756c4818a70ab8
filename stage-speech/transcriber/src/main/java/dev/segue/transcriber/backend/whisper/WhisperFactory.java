package dev.segue.transcriber.backend.whisper;

import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelSource;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.transcriber.TapeWarmUp;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;

record WhisperFactory(WhisperBackend backend, ModelStore store) implements StageFactory {

    @Override
    public void prepare(StageContext context) {
        prepared(context);
    }

    @Override
    public Stage<TranscribeRequest, TranscribeResponse> load(StageContext context) {

        OnnxSession.requireDevice(backend.device());
        TapeWarmUp.run();
        return new WhisperStage(context, backend, prepared(context));
    }

    private PreparedModel prepared(StageContext context) {

        ModelSource source =
                ModelSource.parse(backend.model().source(), backend.model().artifactSha256());
        return store.prepare(source, WhisperRecipe.forDevice(backend.device()), context::progress);
    }
}
