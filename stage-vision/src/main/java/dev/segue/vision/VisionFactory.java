package dev.segue.vision;

import com.google.protobuf.ByteString;
import dev.segue.deployment.backend.Idefics3Backend;
import dev.segue.deployment.backend.MtmdBackend;
import dev.segue.deployment.backend.PixelsBackend;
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
import dev.segue.vision.idefics3.Idefics3Model;
import dev.segue.vision.idefics3.ViewEncoder;
import dev.segue.vision.image.ImageFile;
import dev.segue.vision.image.Picture;
import dev.segue.vision.image.PictureWriter;
import dev.segue.vision.image.Size;
import dev.segue.vision.image.Stop;
import dev.segue.vision.mtmd.MtmdModel;

/** Makes the vision stage that a plan asks for. */
final class VisionFactory implements StageFactory {
    /** Enough rows for the JIT to compile the decoder's loops, in a few tens of milliseconds. */
    private static final Size WARM_UP_SIZE = new Size(160, 320);

    private final ModelStore store;

    VisionFactory(ModelStore store) {
        this.store = store;
    }

    @Override
    public void prepare(StageContext context) {
        if (context.plan().backend() instanceof Idefics3Backend backend) {
            Idefics3Model.prepare(store, backend, context::progress);
        } else if (context.plan().backend() instanceof MtmdBackend backend) {
            MtmdModel.Sources.fetch(store, backend, context::progress);
        }
    }

    @Override
    public Stage<EncodeRequest, EncodeResponse> load(StageContext context) {
        warmUpDecoders();
        return switch (context.plan().backend()) {
            case Idefics3Backend backend -> load(context, backend);
            case MtmdBackend backend ->
                new MtmdStage(context.plan(), backend, MtmdModel.Sources.fetch(store, backend, context::progress));
            case PixelsBackend backend ->
                new PixelsStage(backend, context.plan().limits());
            default ->
                throw new IllegalArgumentException(context.plan().backend().name() + " is not a vision backend.");
        };
    }

    private EmbeddingStage load(StageContext context, Idefics3Backend backend) {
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

    private static void warmUpDecoders() {
        for (PictureWriter writer : PictureWriter.values()) {
            ByteString file = writer.write(Picture.white(WARM_UP_SIZE), Stop.NEVER);
            ImageFile.open(file, WARM_UP_SIZE.pixels(), Stop.NEVER).decode(WARM_UP_SIZE.within(300), Stop.NEVER);
        }
    }
}
