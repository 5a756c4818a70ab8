package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.memory.Allotments;
import dev.segue.gateway.pacing.Pacer;
import dev.segue.gateway.pacing.Playhead;
import dev.segue.gateway.time.NanoClock;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.Conversation;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One request, from its places in the stages to its one terminal event. */
final class Turn {
    private final ValidRequest request;
    private final TurnOptions options;

    private final Scope scope = new Scope();
    private final Lanes lanes;
    private volatile Steps steps;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Pace pace;
    private final Outbox outbox;
    private final Output output;
    private final Allotment.Lease embeddings;
    private final Allotment replies;

    /** Takes a place in every stage that the request needs, or takes none and refuses. */
    Turn(ValidRequest request, TurnOptions options, Pacer pacer, Allotments memory, NanoClock clock) {
        this.embeddings = memory.embeddings().open(request.key());
        this.replies = memory.replies();
        replies.requireRoom(1);
        this.request = request;
        this.options = options;

        Playhead playhead =
                new Playhead(clock, options.playback(), request.request().hasVoice());
        pace = new Pace(clock, clock.nanos(), options.playback(), playhead, pacer);
        outbox = new Outbox(clock, playhead::readerBehind, replies.open(request.key()));
        output = new Output(request, outbox, playhead);
        lanes = new Lanes(request, options.mayQueue(), scope, pace);
        steps = new Steps(request, options, lanes, output, clock);
    }

    Attribution attribution() {
        return request.pipeline().attribution();
    }

    Playhead playhead() {
        return pace.playhead();
    }

    Conversation screened() {
        return steps.screened();
    }

    String id() {
        return request.id();
    }

    /** Runs the request on threads of its own. {@code onEnd} is told once it holds nothing, before its reader is. */
    ReplyStream start(Consumer<TurnReport> onEnd) {
        Thread.ofVirtual().name("turn").start(() -> run(onEnd));
        return new ReplyStream(this, outbox, request.request().hasVoice(), replies.open(request.key()));
    }

    /** Returns false if the request was over or stopping already. */
    boolean abort() {
        // Holding the outbox keeps the reader from taking anything between the two.
        synchronized (outbox) {
            boolean first = scope.stop(new Scope.Cause.Aborted());
            if (first) {
                outbox.discard();
            }
            return first;
        }
    }

    void fail(SegueException why) {
        scope.stop(new Scope.Cause.Failed(why.failure()));
    }

    void checkDeadlines() {
        steps.overdue().ifPresent(this::fail);
        long limitS = request.timeout().toSeconds();
        if (pace.elapsedS() >= limitS) {
            fail(new SegueException(
                    FailureCode.FAILURE_CODE_TIMEOUT,
                    "request_timeout_s",
                    "The request took longer than the limit request_timeout_s of " + limitS + " s.",
                    null));
        }
    }

    CompletableFuture<Void> ended() {
        return ended;
    }

    void awaitEnd() {
        ended.join();
    }

    private void run(Consumer<TurnReport> onEnd) {
        boolean overlap = request.pipeline().plan().asyncChunk();
        if (!request.videos().isEmpty()) {
            scope.run(this::watch);
        }
        scope.run(() -> steps.list(pace.playhead(), embeddings).forEach(overlap ? scope::fork : scope::run));
        Optional<Scope.Cause> cause = scope.join();
        lanes.close();
        embeddings.close();
        End end = terminal(cause);
        try {
            onEnd.accept(report(end));
        } finally {

            outbox.end(GenerateResponse.newBuilder()
                    .setStageId(lanes.lastStageId())
                    .setEnd(end)
                    .build());
            ended.complete(null);
        }
    }

    private void watch() {
        ValidRequest plain =
                new Watching(lanes.find(StageRole.VISION).orElseThrow(), request, embeddings).run(options.goal());
        steps = new Steps(plain, options, lanes, output, pace.clock());
    }

    private End terminal(Optional<Scope.Cause> cause) {
        End.Builder end = output.outcome().addAllStageTimes(lanes.times());
        return cause.map(why -> switch (why) {
                    case Scope.Cause.Aborted() -> end.setFinishReason(FinishReason.FINISH_REASON_ABORT);
                    case Scope.Cause.Failed(Failure failure) ->
                        end.setFinishReason(FinishReason.FINISH_REASON_ERROR).setFailure(failure);
                })
                .orElse(end)
                .build();
    }

    private TurnReport report(End end) {
        End.Builder withoutText = end.toBuilder().clearTranscripts();
        if (end.hasFailure()) {
            withoutText.getFailureBuilder().clearMessage();
        }
        Duration elapsed = Duration.ofNanos(pace.clock().nanos() - pace.arrivalNanos());
        return new TurnReport(
                id(),
                attribution(),
                options,
                withoutText.build(),
                elapsed,
                output.silences(),
                pace.playhead().lead(),
                false);
    }
}
