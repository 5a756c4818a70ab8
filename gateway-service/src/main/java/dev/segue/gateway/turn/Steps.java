package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.FilterPlan;
import dev.segue.gateway.pacing.Playhead;
import dev.segue.gateway.time.NanoClock;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.Abilities;
import dev.segue.v1.Conversation;
import dev.segue.v1.Fill;
import dev.segue.v1.FilterResponse;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.ThinkStart;
import dev.segue.v1.Transcript;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The work of one turn, and how each step feeds the next.
 *
 * <pre>
 * Hearing -> Screening... -> Thinking -> Reviewing... -> Speaking
 *                  Seeing --^
 * </pre>
 */
final class Steps {
    private final ValidRequest request;
    private final TurnOptions options;
    private final Lanes lanes;
    private final Output output;
    private final Casting casting;
    private final Inquiry question;
    private final Feed<Fill> fills;
    private final List<Consultation> screeners;
    private final List<Consultation> reviewers;

    Steps(ValidRequest request, TurnOptions options, Lanes lanes, Output output, NanoClock clock) {
        this.request = request;
        this.options = options;
        this.lanes = lanes;
        this.output = output;
        casting = new Casting(
                request.voice(),
                lanes.find(StageRole.TALKER).map(Lane::abilities).orElse(Abilities.getDefaultInstance()),
                request.pipeline().defaults().lexicon());
        question = new Inquiry(request.request());
        fills = new Feed<>((request.fillsTranscripts() ? request.recordings().size() : 0)
                + (request.uses(StageRole.VISION) ? 1 : 0));
        screeners = consultations(FilterPlan.Point.BEFORE_THINKER, clock);
        reviewers = consultations(FilterPlan.Point.AFTER_THINKER, clock);
    }

    /** In order. Each takes what the ones before it make as that comes, so they may also run side by side. */
    List<Runnable> list(Playhead playhead, Allotment.Lease embeddings) {
        Script script = request.uses(StageRole.TALKER)
                ? new Script(request.request().getVoice(), casting::diction, playhead)
                : null;
        Dispatch delivery = new Dispatch(output, script);
        Feed<Piece> written = new Feed<>(1);
        ReplySink reply = casting.before(reviewers.isEmpty() ? delivery : new Passages(casting::diction, written));

        List<Runnable> steps = new ArrayList<>();
        if (!request.isScreened()) {
            lanes.find(StageRole.TRANSCRIBER).ifPresent(_ -> steps.add(this::hear));
        }
        lanes.find(StageRole.VISION)
                .filter(_ -> request.uses(StageRole.VISION))
                .ifPresent(lane -> steps.add(() -> lane.run(new Seeing(lane, request.encoded(), fills, embeddings))));
        if (request.isScreened()) {
            steps.add(() -> screenAndThink(reply));
        } else if (request.uses(StageRole.THINKER)) {
            steps.add(() -> think(request.request(), reply));
        }
        steps.addAll(reviews(written, delivery));
        if (script != null) {
            if (request.request().hasSay()) {
                dictate(script);
            }
            steps.add(new Speaking(lanes.find(StageRole.TALKER).orElseThrow(), request, casting, script, output));
        }
        return steps;
    }

    /** The failure of a filter whose answer is late. Any thread may call it. */
    Optional<SegueException> overdue() {
        return Stream.concat(screeners.stream(), reviewers.stream())
                .flatMap(filter -> filter.overdue().stream())
                .findFirst();
    }

    Conversation screened() {
        return question.conversation();
    }

    private void hear() {
        lanes.find(StageRole.TRANSCRIBER)
                .ifPresent(lane -> new Hearing(lane, request, options, this::heard, output).run());
    }

    private void heard(Transcript transcript, int index) {
        if (request.request().hasTranscribe()) {
            output.transcribed(transcript);
            return;
        }
        question.heard(transcript);
        if (!request.isScreened()) {
            caption(transcript, index);
        }
        if (request.fillsTranscripts()) {
            fills.add(Fill.newBuilder()
                    .setPlace(request.recordings().get(index).place())
                    .setTranscript(transcript.getText())
                    .build());
            fills.end();
        }
    }

    private void caption(Transcript transcript, int index) {
        output.transcribed(transcript);
        output.heard(index, transcript);
    }

    /** The thinker gets nothing, and the caller no transcript, until the filters have had their say. */
    private void screenAndThink(ReplySink reply) {
        hear();
        Optional<FilterResponse> answer = Optional.empty();
        for (Consultation filter : screeners) {
            // Those after one that has answered still rewrite, so that the transcripts are what they would have been.
            Screening screening = new Screening(question, options.goal() == TurnOptions.Goal.REPLY && answer.isEmpty());
            filter.run(screening);
            answer = answer.or(screening::reply);
        }
        List<Transcript> transcripts = question.transcripts();
        IntStream.range(0, transcripts.size()).forEach(index -> caption(transcripts.get(index), index));
        if (answer.isPresent()) {
            answerInstead(answer.get(), reply);
        } else if (request.uses(StageRole.THINKER)) {
            think(question.in(request.request()), reply);
        }
    }

    private void answerInstead(FilterResponse answer, ReplySink reply) {
        Lane thinker = lanes.find(StageRole.THINKER).orElseThrow();
        lanes.dismissBefore(thinker);
        thinker.close();
        if (answer.getEnd()) {
            output.endedByFilter();
        }
        output.accept();
        reply.write(answer.getAnswer());
        reply.end();
    }

    private void think(GenerateRequest input, ReplySink reply) {
        Lane lane = lanes.find(StageRole.THINKER).orElseThrow();
        ThinkStart start = Thinking.startOf(request, input)
                .setPrefillOnly(options.goal() == TurnOptions.Goal.PREFILL)
                .setUntilLimit(options.origin() != null)
                .build();
        lane.run(new Thinking(lane, start, fills, reply, output));
    }

    private List<Runnable> reviews(Feed<Piece> written, Dispatch delivery) {
        List<Runnable> steps = new ArrayList<>();
        Feed<Piece> in = written;
        for (Consultation filter : reviewers) {
            Lane lane = filter.lane();
            Feed<Piece> out = new Feed<>(1);
            boolean last = filter.equals(reviewers.getLast());
            Reviewing review =
                    new Reviewing(in, last ? delivery::take : out::add, lane.scope(), casting::diction, () -> {
                        output.endedByFilter();
                        lanes.dismissBefore(lane);
                    });
            Runnable end = last ? delivery::end : out::end;
            steps.add(() -> lane.run(() -> {
                filter.run(review);
                end.run();
            }));
            in = out;
        }
        return steps;
    }

    /** No voice is twice as quick as the estimate, so a text that is plainly too long is refused before it is begun. */
    private void dictate(Script script) {
        casting.hear(request.request().getSay(), true);
        script.write(request.request().getSay());
        script.end();
        output.checkAudioLength(script.unvoiced().toSeconds() / 2 * Speech.RATE_HZ);
    }

    private List<Consultation> consultations(FilterPlan.Point at, NanoClock clock) {
        return lanes.filters(at).stream()
                .map(lane -> new Consultation(lane, request, question, clock))
                .toList();
    }
}
