package dev.segue.vision.backend.mtmd;

import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.models.ModelStore;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.EncodeResponse;
import dev.segue.vision.DecoderWarmUp;

record MtmdFactory(MtmdBackend backend, ModelStore store) implements StageFactory {
    @Override
    public void prepare(StageContext context) {
        backend.fetch(store, context::progress);
    }

    @Override
    public Stage<EncodeRequest, EncodeResponse> load(StageContext context) {
        DecoderWarmUp.run();
        return new MtmdStage(context.plan(), backend, backend.fetch(store, context::progress));
    }
}
