package dev.segue.gateway.session;

import dev.segue.gateway.time.NanoClock;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.FailureCode;
import dev.segue.v1.GenerateRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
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

    Run transcribe(GenerateRequest request, boolean ahead) {
        return start(request, TurnOptions.STREAMED, ahead, false);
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
        return start(request, TurnOptions.STREAMED, ahead, true);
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
            return Run.refused(e.failure(), startedNanos);
        }
    }
}
