package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.gateway.time.NanoClock;
import dev.segue.proto.SegueException;
import dev.segue.v1.FailureCode;
import dev.segue.v1.FilterRequest;
import dev.segue.v1.FilterResponse;
import dev.segue.v1.FilterStep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** One request's exchange with one filter. A replica that takes over is told everything again. For one thread. */
final class Consultation {
    /** Asks a filter one thing at a time. */
    interface Work {
        /** The next message, which may have to be waited for; empty if there is none. */
        Optional<FilterRequest.Builder> next();

        void answered(FilterRequest asked, FilterResponse answer);
    }

    private final Lane lane;
    private final ValidRequest request;
    private final Inquiry question;
    private final NanoClock clock;
    private final Duration timeout;
    private final List<FilterRequest> asked = new ArrayList<>();
    private int answers;
    private volatile OptionalLong dueNanos = OptionalLong.empty();

    Consultation(Lane lane, ValidRequest request, Inquiry question, NanoClock clock) {
        this.lane = lane;
        this.request = request;
        this.question = question;
        this.clock = clock;
        this.timeout = lane.stage().backend().filter().orElseThrow().timeout();
    }

    /** The filter's answer cannot be carried out. */
    static SegueException fault(String what) {
        return SegueException.internal("The filter answered with " + what + ".", null);
    }

    Lane lane() {
        return lane;
    }

    void run(Work work) {
        if (takeNext(work)) {
            lane.consult(call -> {
                asked.subList(0, answers).forEach(call::ask);
                do {
                    FilterResponse answer = call.ask(asked.getLast());
                    dueNanos = OptionalLong.empty();
                    answers++;
                    checkFits(asked.getLast().getStep(), answer);
                    work.answered(asked.getLast(), answer);
                } while (takeNext(work));
                call.finish();
            });
        }
        lane.done();
    }

    /** The failure, if an answer is late. The wait for a replica to take over counts too. Any thread may call it. */
    Optional<SegueException> overdue() {
        OptionalLong due = dueNanos;
        if (due.isEmpty() || clock.nanos() - due.getAsLong() < 0 || lane.scope().isStopped()) {
            return Optional.empty();
        }
        lane.blame();
        return Optional.of(new SegueException(
                        FailureCode.FAILURE_CODE_TIMEOUT,
                        "timeout",
                        "The filter (stage %d) gave no answer within its timeout of %d ms."
                                .formatted(lane.stage().stageId(), timeout.toMillis()),
                        null)
                .in(StageRole.FILTER.label()));
    }

    private boolean takeNext(Work work) {
        Optional<FilterRequest.Builder> next = work.next();
        next.ifPresent(message -> {
            asked.add((asked.isEmpty() ? introduced(message) : message).build());
            dueNanos = OptionalLong.of(clock.nanos() + timeout.toNanos());
        });
        return next.isPresent();
    }

    private FilterRequest.Builder introduced(FilterRequest.Builder first) {
        return first.setRequestId(request.id())
                .setPipeline(request.pipeline().name())
                .setKey(request.key())
                .setConversation(Thinking.withEmptyMedia(question.conversation()));
    }

    /** A filter that stands on the wrong side of the thinker must not seem to be doing its job. */
    private static void checkFits(FilterStep step, FilterResponse answer) {
        FilterResponse.Builder rest = answer.toBuilder().clearEnd();
        switch (step) {
            case FILTER_STEP_QUESTION, FILTER_STEP_HISTORY ->
                rest.clearRewrites().clearAdditions().clearAnswer();
            case FILTER_STEP_TOOL_CALL -> rest.clearArguments();
            default -> rest.clearPhrase();
        }
        rest.getAllFields().keySet().stream().findFirst().ifPresent(field -> {
            throw fault("`%s`, which %s does not take. Check its `at` in deploy.yaml".formatted(field.getName(), step));
        });
    }
}
