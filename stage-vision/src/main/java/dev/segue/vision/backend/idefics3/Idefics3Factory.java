package dev.segue.vision.backend.idefics3;

import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.kit.StageFacts;
import dev.segue.models.ModelStore;
import dev.segue.models.PreparedModel;
import dev.segue.models.onnx.OnnxSession;
import dev.segue.v1.Abilities;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.EncodeResponse;
import dev.segue.v1.ExecutionPlan;
import dev.segue.vision.DecoderWarmUp;

record Idefics3Factory(Idefics3Backend backend, ModelStore store) implements StageFactory {
    @Override
    public void prepare(StageContext context) {
        Idefics3Model.prepare(store, backend, context::progress);
    }

    @Override
    public Stage<EncodeRequest, EncodeResponse> load(StageContext context) {
        DecoderWarmUp.run();
        OnnxSession.requireDevice(backend.device());
        Idefics3Model model = Idefics3Model.prepare(store, backend, context::progress);
        ViewEncoder encoder = model.load(context.plan().threads());
        return new EmbeddingStage(
                backend,
                context.plan().limits(),
                facts(backend, model.prepared(), encoder.tokens()),
                model.tiler(),
                encoder);
    }

    private static StageFacts facts(Idefics3Backend backend, PreparedModel model, int viewTokens) {
        ExecutionPlan execution = ExecutionPlan.newBuilder()
                .setModel(backend.model().source())
                .setModelRevision(model.revision())
                .putAllModelHashes(model.sourceSha256())
                .setRequestedDevice(backend.device())
                // A session opens on the device that was asked for, or not at all.
                .setObservedDevice(backend.device())
                .putLimits("max_tiles", backend.maxTiles())
                .putLimits("max_pixels", backend.maxPixels())
                .putLimits("cache_bytes", backend.cacheBytes())
                .build();
        // Replicas with different tile limits would cut one picture differently.
        String fingerprint = model.fingerprint() + "-" + backend.maxTiles();
        return new StageFacts(
                execution,
                Abilities.newBuilder()
                        .setModelFingerprint(fingerprint)
                        .setImageTokens(viewTokens)
                        .build(),
                0);
    }
}
