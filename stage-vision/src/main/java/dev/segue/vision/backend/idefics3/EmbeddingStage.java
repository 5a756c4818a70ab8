package dev.segue.vision.backend.idefics3;

import dev.segue.deployment.backend.Limits;
import dev.segue.kit.Call;
import dev.segue.kit.ComputeQueue;
import dev.segue.kit.Stage;
import dev.segue.kit.StageFacts;
import dev.segue.operations.memory.RecentCache;
import dev.segue.proto.StageMethod;
import dev.segue.v1.EncodeRequest;
import dev.segue.v1.EncodeResponse;
import dev.segue.v1.ImageView;
import dev.segue.vision.ImageRequest;
import dev.segue.vision.image.Film;
import dev.segue.vision.image.Size;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.LongAdder;

/**
 * Serves pictures as embeddings. Each view is one job on the compute thread, so a picture of many tiles takes turns with
 * others, and only one picture is ever being decoded.
 */
final class EmbeddingStage implements Stage<EncodeRequest, EncodeResponse> {
    private final Idefics3Backend backend;
    private final Limits limits;
    private final StageFacts facts;
    private final Tiler tiler;
    private final ViewEncoder encoder;
    private final RecentCache<String, ImageView> cache;
    private final Encodings encodings = new Encodings();
    private final ComputeQueue compute = new ComputeQueue("vision");
    private final LongAdder reused = new LongAdder();
    private final LongAdder encoded = new LongAdder();

    EmbeddingStage(Idefics3Backend backend, Limits limits, StageFacts facts, Tiler tiler, ViewEncoder encoder) {
        this.backend = backend;
        this.limits = limits;
        this.facts = facts;
        this.tiler = tiler;
        this.encoder = encoder;
        this.cache = new RecentCache<>(backend.cacheBytes(), (_, view) -> view.getSerializedSize());
    }

    @Override
    public void serve(Call<EncodeRequest, EncodeResponse> call) {
        EncodeRequest asked = call.receive();
        if (asked.hasVideo()) {
            call.send(compute.run(call, () -> Film.sample(asked.getVideo(), backend.maxPixels(), call::isStopped)));
            return;
        }
        ImageRequest request = ImageRequest.of(asked.getImage(), call, limits.maxInputBytes(), backend.maxPixels());
        Size size = request.file().size();
        Grid grid = tiler.grid(size, request.detail());
        boolean mayHidePrint = tiler.mayHidePrint(size, request.detail());
        String shape = mayHidePrint ? "by its print" : grid.rows() + "x" + grid.columns();
        String key = request.key(facts.abilities().getModelFingerprint() + " " + shape, call);
        Encoding encoding = encodings.join(new Encoding(
                key, request.file(), grid, whole -> mayHidePrint ? tiler.forPrint(size, whole) : Optional.empty()));
        try {
            for (int index = 0, count = 1; index < count; index++) {
                call.awaitCredit(0);
                ImageView view = view(call, encoding, index);
                count = view.getCount();
                call.send(EncodeResponse.newBuilder().setView(view).build());
            }
        } finally {
            encodings.leave(encoding);
        }
    }

    private ImageView view(Call<?, ?> call, Encoding encoding, int index) {
        return known(encoding, index).orElseGet(() -> awaitTurn(call, encoding, index));
    }

    /**
     * Another thread does the waiting in the queue, so that an aborted call can leave at once while a view that it began
     * is finished for the other calls that want it.
     */
    private ImageView awaitTurn(Call<?, ?> call, Encoding encoding, int index) {
        CompletableFuture<ImageView> view = CompletableFuture.supplyAsync(
                () -> compute.run(call, () -> known(encoding, index).orElseGet(() -> encode(encoding, index))),
                Thread::startVirtualThread);
        try (Call.Subscription _ = call.onStop(() -> view.cancel(false))) {
            return view.join();
        } catch (CancellationException | CompletionException e) {
            call.throwIfStopped();
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private Optional<ImageView> known(Encoding encoding, int index) {
        Optional<ImageView> view = encoding.finished(index).or(() -> cache.get(encoding.viewKey(index)));
        view.ifPresent(_ -> reused.increment());
        return view;
    }

    private ImageView encode(Encoding encoding, int index) {
        ImageView view = encoding.make(index, encoder);
        cache.put(view.getKey(), view);
        encoded.increment();
        return view;
    }

    @Override
    public StageMethod<EncodeRequest, EncodeResponse> method() {
        return StageMethod.ENCODE;
    }

    @Override
    public StageFacts facts() {
        return facts;
    }

    @Override
    public Map<String, Long> leased() {
        return Map.of("pictures", encodings.shares());
    }

    /** Both count views. */
    @Override
    public Map<String, Long> counters() {
        return Map.of("cache_hits", reused.sum(), "cache_misses", encoded.sum());
    }

    @Override
    public void close() {
        compute.close();
        encoder.close();
    }
}
