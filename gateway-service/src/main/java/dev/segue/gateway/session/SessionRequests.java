package dev.segue.gateway.session;

import com.google.protobuf.ByteString;
import dev.segue.deployment.StageRole;
import dev.segue.gateway.routing.StagePool;
import dev.segue.gateway.time.NanoClock;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.FailureCode;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Strip;
import dev.segue.v1.StripHeard;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a session's requests through the pipeline, and brings what they give back to the session's thread. */
final class SessionRequests {
    private final Pipeline pipeline;
    private final @Nullable String traceparent;
    private final Executor sessionThread;
    private final NanoClock clock;
    private final String sessionId;
    private int turn = 1;

    SessionRequests(
            Pipeline pipeline,
            String sessionId,
            @Nullable String traceparent,
            Executor sessionThread,
            NanoClock clock) {
        this.sessionId = sessionId;
        this.pipeline = pipeline;
        this.traceparent = traceparent;
        this.sessionThread = sessionThread;
        this.clock = clock;
    }

    Pipeline pipeline() {
        return pipeline;
    }

    String sessionId() {
        return sessionId;
    }

    /** The number of the reply that is running or will come next, from 1. */
    int turn() {
        return turn;
    }

    void replyEnded() {
        turn++;
    }

    /** Refuses a request that is wrong. One that cannot be judged until a stage is ready passes. */
    void check(GenerateRequest request) {
        try {
            pipeline.check(request);
        } catch (SegueException e) {
            if (e.code() != FailureCode.FAILURE_CODE_UNAVAILABLE) {
                throw e;
            }
        }
    }

    /** Without a transcriber, a thinker that takes recordings gets them as they are. */
    boolean transcribes() {
        return pipeline.stage(StageRole.TRANSCRIBER).isPresent() || !pipeline.thinkerHears();
    }

    void findSpeech(Strip strip, Consumer<Optional<StripHeard>> answer) {
        var _ = listen(pool -> pool.strips().ask(strip), answer);
    }

    /** Cancelling the result withdraws the question. */
    Future<?> judgeTurn(ByteString pcm, Consumer<Optional<Float>> answer) {
        return listen(pool -> pool.turns().ask(pcm), answer);
    }

    Run transcribe(GenerateRequest request, TurnOptions kind, boolean ahead) {
        return start(request, kind, ahead, false);
    }

    Run screen(Conversation conversation) {
        return start(
                GenerateRequest.newBuilder().setConversation(conversation).build(),
                TurnOptions.SCREENING,
                false,
                false);
    }

    Run warmUp(GenerateRequest request) {
        return start(request, TurnOptions.WARM_UP, false, false);
    }

    /** Its events are taken one by one. Until they are, the pipeline holds them. */
    Run reply(GenerateRequest request, boolean ahead) {
        return request.hasSay() && !request.hasVoice()
                ? Run.needless(sessionThread, clock.nanos())
                : start(request, TurnOptions.STREAMED, ahead, true);
    }

    private <A> Future<?> listen(
            Function<StagePool, CompletableFuture<Optional<A>>> question, Consumer<Optional<A>> answer) {
        CompletableFuture<Optional<A>> asked = pipeline.transcribers()
                .map(question)
                .orElseGet(() -> CompletableFuture.completedFuture(Optional.empty()));
        var _ = asked.thenAccept(result -> sessionThread.execute(() -> answer.accept(result)));
        return asked;
    }

    /** A run that is {@code ahead} must be adopted or abandoned. */
    private Run start(GenerateRequest request, TurnOptions kind, boolean ahead, boolean everyEvent) {
        long startedNanos = clock.nanos();
        CompletableFuture<Boolean> used = new CompletableFuture<>();
        TurnOptions options = kind.inTrace(traceparent).from(new TurnOptions.Origin(sessionId, turn));
        try {
            return Run.reading(
                    pipeline.start(request, ahead ? options.ahead(used) : options),
                    used,
                    everyEvent,
                    sessionThread,
                    startedNanos);
        } catch (SegueException e) {
            return Run.refused(e.failure(), sessionThread, startedNanos);
        }
    }
}
