package dev.segue.gateway.session;

import dev.segue.v1.End;
import dev.segue.v1.FinishReason;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** One reply from its request to its end. It passes on what the stages make, as far as the client keeps up. */
final class LiveReply {
    /** Built-in stages let go well within this. An external engine may take many seconds, and is not waited for. */
    private static final Duration LET_GO_WAIT = Duration.ofMillis(250);

    private final Wish wish;
    private final Answer answer;
    private final Anticipation anticipation;
    private final Alarms alarms;
    private final Predicate<LiveReply> mayPass;
    private final BiConsumer<LiveReply, End> onEnd;
    private Anticipation.Attempt attempt;
    private boolean stopping;

    LiveReply(
            Wish wish,
            Anticipation.Attempt attempt,
            Answer answer,
            Anticipation anticipation,
            Alarms alarms,
            Predicate<LiveReply> mayPass,
            BiConsumer<LiveReply, End> onEnd) {
        this.wish = wish;
        this.attempt = attempt;
        this.answer = answer;
        this.anticipation = anticipation;
        this.alarms = alarms;
        this.mayPass = mayPass;
        this.onEnd = onEnd;
        attempt.run().watch(this::relay);
    }

    /** Even a request that had finished counts as aborted, because its last events are never passed on. */
    static End aborted(End end) {
        return end.toBuilder()
                .setFinishReason(FinishReason.FINISH_REASON_ABORT)
                .clearFailure()
                .build();
    }

    Wish wish() {
        return wish;
    }

    Answer answer() {
        return answer;
    }

    SessionContext.Question question() {
        return attempt.question();
    }

    boolean isStopping() {
        return stopping;
    }

    void relay() {
        if (stopping) {
            return;
        }
        if (attempt.ahead() && attempt.run().foundNoRoom()) {
            attempt = anticipation.start(attempt.id(), attempt.question(), false);
            attempt.run().watch(this::relay);
        }
        Run run = attempt.run();
        if (mayPass.test(this)) {
            run.take().ifPresent(event -> answer.pass(event, run.playhead().orElseThrow(), alarms.nanos()));
        }
        run.end().ifPresent(end -> end(end, false));
    }

    /** Aborts it. Once the stages have let go, it ends, and {@code then} runs. */
    void stop(boolean bySpeech, Runnable then) {
        Run run = attempt.run();
        Runnable conclusion = () -> {
            alarms.clear(this);
            end(aborted(run.end().orElse(End.getDefaultInstance())), bySpeech);
            then.run();
        };
        stopping = true;
        run.abandon();
        if (run.end().isPresent()) {
            conclusion.run();
        } else {
            run.onEnd(_ -> conclusion.run());
            alarms.set(this, LET_GO_WAIT, conclusion);
        }
    }

    void abandon() {
        attempt.run().abandon();
    }

    private void end(End end, boolean bySpeech) {
        attempt.run().watch(() -> {});
        answer.end(end, attempt.run().startedNanos(), bySpeech);
        onEnd.accept(this, end);
    }
}
