package dev.segue.transcriber.listening;

import com.google.protobuf.ByteString;
import dev.segue.deployment.ByteSizes;
import dev.segue.kit.Call;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageFactory;
import dev.segue.kit.StageFacts;
import dev.segue.media.Pcm16;
import dev.segue.models.ModelStore;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.TapeWarmUp;
import dev.segue.v1.ListenRequest;
import dev.segue.v1.ListenResponse;
import dev.segue.v1.Strip;
import dev.segue.v1.TranscribeRequest;
import dev.segue.v1.TranscribeResponse;
import dev.segue.v1.TranscriberServiceGrpc;
import io.grpc.ServerMethodDefinition;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Adds {@code Listen} to any transcriber. Each model has a thread of its own, so neither waits for the other or for Whisper. */
public final class ListeningStage implements Stage<TranscribeRequest, TranscribeResponse> {
    /** Both models and their activations, and ONNX Runtime for a backend that would not load it. */
    public static final long BYTES = 96 * ByteSizes.MIB;

    private static final int MAX_STRIPS = 256;
    private static final int MAX_TURNS = 4;

    private final Stage<TranscribeRequest, TranscribeResponse> transcriber;
    private final Silero silero;
    private final SmartTurn smartTurn;
    private final ExecutorService stripThread = thread("transcriber-speech");
    private final ExecutorService turnThread = thread("transcriber-turns");

    private ListeningStage(Stage<TranscribeRequest, TranscribeResponse> transcriber, ListeningModels models) {
        this.transcriber = transcriber;
        this.silero = new Silero(models.silero());
        this.smartTurn = new SmartTurn(models.smartTurn());
        ByteString sound = ByteString.copyFrom(Pcm16.encode(TapeWarmUp.syllables(Excerpt.SAMPLE_RATE_HZ)));
        Strip strip = Strip.newBuilder()
                .setPcm(sound.substring(
                        0, (Silero.CONTEXT_SAMPLES + 32 * Silero.FRAME_SAMPLES) * Pcm16.BYTES_PER_SAMPLE))
                .build();
        var _ = answer(ListenRequest.newBuilder()
                        .addStrips(strip)
                        .addTurns(sound)
                        .addTurns(sound)
                        .build())
                .join();
    }

    /** The same factory, whose stage also listens if the models for that can be had. */
    @SuppressWarnings("unchecked") // Only a transcriber's factory comes here.
    public static StageFactory around(StageFactory factory, ModelStore store) {
        return new StageFactory() {
            @Override
            public void prepare(StageContext context) {
                factory.prepare(context);
                var _ = ListeningModels.find(store, System.getenv());
            }

            @Override
            public Stage<?, ?> load(StageContext context) {
                var transcriber = (Stage<TranscribeRequest, TranscribeResponse>) factory.load(context);
                return ListeningModels.find(store, System.getenv())
                        .<Stage<?, ?>>map(models -> new ListeningStage(transcriber, models))
                        .orElse(transcriber);
            }
        };
    }

    @Override
    public StageMethod<TranscribeRequest, TranscribeResponse> method() {
        return transcriber.method();
    }

    @Override
    public StageFacts facts() {
        StageFacts own = transcriber.facts();
        return new StageFacts(
                own.execution(), own.abilities().toBuilder().setListens(true).build(), own.capacity());
    }

    @Override
    public void serve(Call<TranscribeRequest, TranscribeResponse> call) {
        transcriber.serve(call);
    }

    @Override
    public Map<String, Long> counters() {
        return transcriber.counters();
    }

    @Override
    public List<ServerMethodDefinition<?, ?>> otherMethods() {
        return List.of(ServerMethodDefinition.create(
                TranscriberServiceGrpc.getListenMethod(),
                ServerCalls.asyncBidiStreamingCall(
                        output -> new Line((ServerCallStreamObserver<ListenResponse>) output))));
    }

    @Override
    public void close() {
        stripThread.close();
        turnThread.close();
        silero.close();
        smartTurn.close();
        transcriber.close();
    }

    private CompletableFuture<ListenResponse> answer(ListenRequest request) {
        if (request.getStripsCount() > MAX_STRIPS || request.getTurnsCount() > MAX_TURNS) {
            return CompletableFuture.failedFuture(SegueException.invalid(
                    "strips", "A request has up to %d strips and %d turns.".formatted(MAX_STRIPS, MAX_TURNS)));
        }
        return CompletableFuture.supplyAsync(
                        () -> silero.hear(request.getStripsList()),
                        request.getStripsCount() == 0 ? Runnable::run : stripThread)
                .thenApplyAsync(
                        strips -> ListenResponse.newBuilder()
                                .addAllStrips(strips)
                                .addAllTurns(request.getTurnsList().stream()
                                        .map(smartTurn::completeness)
                                        .toList())
                                .build(),
                        request.getTurnsCount() == 0 ? Runnable::run : turnThread);
    }

    private static ExecutorService thread(String name) {
        return Executors.newSingleThreadExecutor(
                Thread.ofPlatform().name(name).daemon().factory());
    }

    /** gRPC reads a stream's next message only when this has returned, which bounds the work that waits. */
    private final class Line implements StreamObserver<ListenRequest> {
        private final ServerCallStreamObserver<ListenResponse> output;
        private boolean failed;

        Line(ServerCallStreamObserver<ListenResponse> output) {
            this.output = output;
            // Without a handler, answering a cancelled call would throw.
            output.setOnCancelHandler(() -> {});
        }

        @Override
        public void onNext(ListenRequest request) {
            try {
                if (!failed) {
                    output.onNext(answer(request).join());
                }
            } catch (CompletionException e) {
                failed = true;
                output.onError(SegueException.from(Objects.requireNonNullElse(e.getCause(), e))
                        .toStatus());
            }
        }

        @Override
        public void onError(Throwable error) {}

        @Override
        public void onCompleted() {
            if (!failed) {
                output.onCompleted();
            }
        }
    }
}
