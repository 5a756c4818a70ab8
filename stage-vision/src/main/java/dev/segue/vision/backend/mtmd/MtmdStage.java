package dev.segue.vision.backend.mtmd;

import dev.segue.deployment.backend.Limits;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.kit.Call;
import dev.segue.kit.ComputeQueue;
import dev.segue.kit.Stage;
import dev.segue.kit.StageFacts;
import dev.segue.llama.current.Chunks;
import dev.segue.models.GgufSet;
import dev.segue.operations.memory.RecentCache;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Abilities;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.EncodeResponse;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.Image;
import dev.segue.v1.ImageDetail;
import dev.segue.v1.ImageView;
import dev.segue.v1.Recording;
import dev.segue.vision.ContentKey;
import dev.segue.vision.ImageRequest;
import dev.segue.vision.image.Film;
import dev.segue.vision.image.Picture;
import dev.segue.vision.image.Size;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/**
 * Serves pictures and recordings as a GGUF model's embeddings. One thread decodes files and another encodes views, so
 * the device need not wait for the next picture; and each view is one job, so a picture of many tiles takes turns.
 */
final class MtmdStage implements Stage<EncodeRequest, EncodeResponse> {
    /** What {@code detail: low} scales a picture down to. */
    private static final int LOW_DETAIL_SIDE = 512;

    /** A photo of the usual shape, as large as any that the model is given. */
    private static final Size LARGEST_PHOTO = new Size(MtmdBackend.MAX_SIDE, MtmdBackend.MAX_SIDE * 3 / 4);

    private final MtmdBackend backend;
    private final Limits limits;
    private final MtmdModel model;
    private final StageFacts facts;
    private final RecentCache<String, ImageView> cache;
    private final ComputeQueue decoding = new ComputeQueue("decoding");
    private final ComputeQueue encoding = new ComputeQueue("vision");
    private final LongAdder reused = new LongAdder();
    private final LongAdder encoded = new LongAdder();

    MtmdStage(StagePlan plan, MtmdBackend backend, GgufSet.Pair sources) {
        this.backend = backend;
        this.limits = plan.limits();
        this.model = new MtmdModel(backend, sources, plan.threads());
        this.cache = new RecentCache<>(backend.cacheBytes(), (_, view) -> view.getSerializedSize());
        ExecutionPlan execution = ExecutionPlan.newBuilder()
                .setModel(backend.model().source())
                .setModelRevision(sources.projector().revision())
                .putAllModelHashes(sources.projector().sha256())
                .setRequestedDevice(backend.library().device())
                .setObservedDevice(model.device())
                .putLimits("image_max_tokens", backend.imageMaxTokens())
                .putLimits("max_pixels", backend.maxPixels())
                .putLimits("cache_bytes", backend.cacheBytes())
                .build();
        Abilities abilities = Abilities.newBuilder()
                .setModelFingerprint(sources.projector().fingerprint() + "-" + backend.imageMaxTokens())
                .setHears(model.hearsAt().isPresent())
                .setImageTokens(model.sees() ? warmUp() : 0)
                .build();
        this.facts = new StageFacts(execution, abilities, 0);
    }

    @Override
    public void serve(Call<EncodeRequest, EncodeResponse> call) {
        EncodeRequest request = call.receive();
        if (request.hasVideo()) {
            call.send(decoding.run(call, () -> Film.sample(request.getVideo(), backend.maxPixels(), call::isStopped)));
        } else if (request.hasRecording()) {
            hear(call, request.getRecording());
        } else {
            see(call, request.getImage());
        }
    }

    private void see(Call<EncodeRequest, EncodeResponse> call, Image image) {
        if (!model.sees()) {
            throw SegueException.unsupported("image", "The thinker's model takes sound, and no images.");
        }
        ImageRequest request = ImageRequest.of(image, call, limits.maxInputBytes(), backend.maxPixels());
        Size size = request.file()
                .size()
                .within(request.detail() == ImageDetail.IMAGE_DETAIL_LOW ? LOW_DETAIL_SIDE : MtmdBackend.MAX_SIDE);
        String key = request.key(facts.abilities().getModelFingerprint() + " " + size, call);
        send(call, key, () -> model.split(request.file().decode(size, call::isStopped)));
    }

    private void hear(Call<EncodeRequest, EncodeResponse> call, Recording recording) {
        int rateHz = model.hearsAt()
                .orElseThrow(() -> SegueException.unsupported("recording", "The thinker's model takes no sound."));
        String context = facts.abilities().getModelFingerprint() + " sound "
                + recording.getPcm().getSampleRateHz();
        String key = ContentKey.of(Sound.bytesOf(recording, limits), context, call);
        send(call, key, () -> model.split(Sound.decode(recording, rateHz, limits, call::isStopped)));
    }

    /** The file is decoded only if one of its views is not in the cache. */
    private void send(Call<EncodeRequest, EncodeResponse> call, String key, Supplier<Chunks> split) {
        Chunks chunks = null;
        try {
            for (int index = 0, count = 1; index < count; index++) {
                call.awaitCredit(0);
                Optional<ImageView> known = cached(key, index);
                if (known.isEmpty() && chunks == null) {
                    chunks = decoding.run(call, split);
                }
                ImageView view =
                        known.isPresent() ? known.get() : encode(call, Objects.requireNonNull(chunks), key, index);
                count = view.getCount();
                call.send(EncodeResponse.newBuilder().setView(view).build());
            }
        } finally {
            if (chunks != null) {
                chunks.close();
            }
        }
    }

    /** Looks in the cache again when its turn comes, since a call ahead of it may have had the same file. */
    private ImageView encode(Call<?, ?> call, Chunks chunks, String key, int index) {
        return encoding.run(
                call,
                () -> cached(key, index).orElseGet(() -> {
                    ImageView view = model.encode(chunks, index, key, call::isStopped);
                    cache.put(view.getKey(), view);
                    encoded.increment();
                    return view;
                }));
    }

    private Optional<ImageView> cached(String key, int index) {
        Optional<ImageView> view = cache.get(MtmdModel.viewKey(key, index));
        view.ifPresent(_ -> reused.increment());
        return view;
    }

    /** Returns the tokens of a photo. A GPU also encodes one, which loads its kernels and takes the memory that it will need. */
    private int warmUp() {
        try (Chunks photo = model.split(Picture.white(LARGEST_PHOTO))) {
            if (backend.gpu().isPresent()) {
                model.encode(photo, 0, "", () -> false);
            }
            return photo.after().size()
                    + photo.chunks().stream()
                            .mapToInt(chunk -> chunk.before().size() + chunk.tokens())
                            .sum();
        }
    }

    @Override
    public StageMethod<EncodeRequest, EncodeResponse> method() {
        return StageMethod.ENCODE;
    }

    @Override
    public StageFacts facts() {
        return facts;
    }

    /** Both count views. */
    @Override
    public Map<String, Long> counters() {
        return Map.of("cache_hits", reused.sum(), "cache_misses", encoded.sum());
    }

    @Override
    public void close() {
        decoding.close();
        encoding.close();
        model.close();
    }
}
