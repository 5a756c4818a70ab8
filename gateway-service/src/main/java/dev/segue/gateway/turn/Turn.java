package dev.segue.gateway.turn;

import dev.segue.deployment.Plan;
import dev.segue.deployment.StageRole;
import dev.segue.gateway.memory.Allotments;
import dev.segue.gateway.pacing.Pacer;
import dev.segue.gateway.pacing.Playhead;
import dev.segue.gateway.routing.Fleet;
import dev.segue.gateway.routing.ReplicaWish;
import dev.segue.gateway.time.NanoClock;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.FailureCode;
import dev.segue.v1.Fill;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateResponse;
import dev.segue.v1.StageTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One request, from its places in the stages to its one terminal event. */
final class Turn {
    private final ValidRequest request;
    private final TurnOptions options;
    private final boolean overlap;
    private final Scope scope = new Scope();
    private final Map<StageRole, Lane> lanes = new EnumMap<>(StageRole.class);
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final Pace pace;
    private final Outbox outbox;
    private final Output output;
    private final Allotment.Lease embeddings;
    private final Allotment replies;

    /** Takes a place in every stage that the request needs, or takes none and refuses. */
    Turn(
            ValidRequest request,
            TurnOptions options,
            Plan plan,
            Fleet fleet,
            Pacer pacer,
            Allotments memory,
            NanoClock clock) {
        this.embeddings = memory.embeddings().open();
        this.replies = memory.replies();
        replies.requireRoom(1);
        this.request = request;
        this.options = options;
        this.overlap = plan.asyncChunk();
        Playhead playhead =
                new Playhead(clock, options.playback(), request.request().hasVoice());
        pace = new Pace(clock, clock.nanos(), options.playback(), playhead, pacer);
        outbox = new Outbox(clock, playhead::readerBehind, replies.open());
        output = new Output(plan, request, outbox, playhead);
        try {
            for (StageRole role : request.roles()) {
                ReplicaWish wish = new ReplicaWish(
                        Affinity.of(role, request),
                        options.mayQueue(),
                        Set.of(),
                        Suitability.of(role, request, fleet, lanes));
                lanes.put(role, new Lane(fleet.pool(role).orElseThrow(), wish, scope, pace));
            }
            if (request.uses(StageRole.VISION)) {
                // The thinker was chosen to go with it.
                lane(StageRole.VISION).keepModel();
            }
        } catch (RuntimeException e) {
            letGo();
            throw e;
        }
    }

    String id() {
        return request.id();
    }

    /** Runs the request on threads of its own. {@code onEnd} is told once it holds nothing, before its reader is. */
    ReplyStream start(Consumer<TurnReport> onEnd) {
        Thread.ofVirtual().name("turn").start(() -> run(onEnd));
        return new ReplyStream(this, outbox, request.request().hasVoice(), replies.open());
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

    void checkDeadline() {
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
        scope.run(() -> steps().forEach(overlap ? scope::fork : scope::run));
        Optional<Scope.Cause> cause = scope.join();
        letGo();
        End end = terminal(cause);
        try {
            onEnd.accept(report(end));
        } finally {
            int lastStageId = List.copyOf(lanes.values()).getLast().stage().stageId();
            outbox.end(GenerateResponse.newBuilder()
                    .setStageId(lastStageId)
                    .setEnd(end)
                    .build());
            ended.complete(null);
        }
    }

    /** In pipeline order. Each takes what the ones before it make as that comes, so they may also run side by side. */
    private List<Runnable> steps() {
        List<Runnable> steps = new ArrayList<>();
        Feed<Fill> fills = new Feed<>((request.readsTranscripts() ? 1 : 0) + (request.uses(StageRole.VISION) ? 1 : 0));
        Script script =
                request.uses(StageRole.TALKER) ? new Script(request.request().getVoice(), pace.playhead()) : null;
        if (request.uses(StageRole.TRANSCRIBER)) {
            steps.add(new Hearing(lane(StageRole.TRANSCRIBER), request, options.timestamps(), fills, output));
        }
        if (request.uses(StageRole.VISION)) {
            steps.add(new Seeing(lane(StageRole.VISION), request.encoded(), fills, embeddings));
        }
        if (request.uses(StageRole.THINKER)) {
            steps.add(new Thinking(lane(StageRole.THINKER), request, options.prefillOnly(), fills, script, output));
        }
        if (script != null) {
            if (request.request().hasSay()) {
                dictate(script);
            }
            steps.add(new Speaking(lane(StageRole.TALKER), request.request(), script, output));
        }
        return steps;
    }

    /** No voice is twice as quick as the estimate, so a text that is plainly too long is refused before it is begun. */
    private void dictate(Script script) {
        script.write(request.request().getSay());
        script.end();
        output.checkAudioLength(script.unvoiced().toSeconds() / 2 * Speech.RATE_HZ);
    }

    private Lane lane(StageRole role) {
        return Objects.requireNonNull(lanes.get(role));
    }

    private void letGo() {
        lanes.values().forEach(Lane::close);
        embeddings.close();
    }

    private End terminal(Optional<Scope.Cause> cause) {
        End.Builder end = output.outcome();
        lanes.values().stream()
                .flatMap(lane -> lane.time().stream())
                .sorted(Comparator.comparingInt(StageTime::getStageId))
                .forEach(end::addStageTimes);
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
                options,
                withoutText.build(),
                elapsed,
                output.silences(),
                pace.playhead().lead(),
                false);
    }
}
