package dev.segue.talker.backend.cloning;

import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.models.GgufSet;
import dev.segue.models.ModelStore;
import dev.segue.talker.TalkerStage;
import dev.segue.v1.SpeakRequest;
import dev.segue.v1.SpeakResponse;

record LlamaSpeechFactory(LlamaSpeechBackend backend, ModelStore store) implements StageFactory {
    @Override
    public void prepare(StageContext context) {
        var _ = fetch(context);
    }

    @Override
    public Stage<SpeakRequest, SpeakResponse> load(StageContext context) {
        return new TalkerStage(new LlamaSpeech(backend, fetch(context), context));
    }

    private GgufSet.Pair fetch(StageContext context) {
        return backend.gguf(store)
                .fetchWithProjector(backend.mmproj(), backend.model().artifactSha256(), context::progress);
    }
}
