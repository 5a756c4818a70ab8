package dev.segue.gateway.session;

import dev.segue.v1.End;
import dev.segue.v1.FailureCode;
import dev.segue.v1.GenerateRequest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Works ahead for the next reply, as far as that is known. Between turns it brings instructions, history, images and
 * settled words into the stages' caches. At a pause it has the reply itself made, and leaves its events with the pipeline.
 * That is taken up if the turn then asks for exactly the same, and otherwise nobody ever learns of it.
 */
final class Anticipation {
    /** A request for a reply. If it was begun {@code ahead}, it took no place in a queue. */
    record Attempt(String id, SessionContext.Question question, Run run, boolean ahead) {}

    /** How long to leave a stage alone that was full or unready. */
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final SessionRequests requests;
    private final SessionContext context;
    private final Alarms alarms;
    private final Supplier<Optional<SessionContext.Question>> opening;
    private @Nullable Attempt prefill;
    private @Nullable GenerateRequest prefilled;
    private List<Object> lastSources = List.of();
    private boolean resting;
    private @Nullable Attempt reply;

    /** {@code opening} gives what the next reply will begin with, unless this is no time to prefill it. */
    Anticipation(
            SessionRequests requests,
            SessionContext context,
            Alarms alarms,
            Supplier<Optional<SessionContext.Question>> opening) {
        this.requests = requests;
        this.context = context;
        this.alarms = alarms;
        this.opening = opening;
    }

    /**
     * Takes what the opening depends on. After a change the prefill waits for the next tick, so that a question and the request for its
     * reply cause none, and for the one before it, so that a camera which is quicker than the vision stage skips frames.
     */
    void refresh(List<Object> sources) {
        boolean changed = !sources.equals(lastSources);
        lastSources = sources;
        if (changed && prefill == null && !resting) {
            alarms.set(this, Duration.ZERO, this::prefill);
        }
    }

    /** Has the reply to {@code question} made ahead; with none, drops what was. It is {@code tentative} while its words are unchecked. */
    void expect(SessionContext.@Nullable Question question, boolean tentative) {
        if (question == null) {
            dropReply();
            return;
        }
        if (reply == null || !reply.question().request().equals(question.request())) {
            dropReply();
            reply = start(Ids.reply(), question, true);
        }
        reply.run().tentative(tentative);
    }

    /** The reply to this question: the one that was made ahead, or a new one. */
    Attempt take(SessionContext.Question question) {
        Attempt made = reply;
        if (made != null
                && made.question().request().equals(question.request())
                && made.run().end().filter(End::hasFailure).isEmpty()) {
            reply = null;
            made.run().adopt();
            return made;
        }
        dropReply();
        return start(Ids.reply(), question, false);
    }

    /** A reply takes the prefill over, unless that would throw away work on the reply's own images. */
    Attempt start(String id, SessionContext.Question question, boolean ahead) {
        yieldFrameTo(question);
        if (prefill != null && newImages(prefill.question()).isEmpty()) {
            stopPrefill();
        }
        return new Attempt(
                id,
                question,
                requests.reply(question.request().toBuilder().setRequestId(id).build(), ahead),
                ahead);
    }

    /** Stops a prefill that is encoding an image which this reply will not use. */
    void yieldFrameTo(SessionContext.Question question) {
        if (prefill != null && !newImages(question).containsAll(newImages(prefill.question()))) {
            stopPrefill();
        }
    }

    void close() {
        dropReply();
        stopPrefill();
    }

    private void prefill() {
        resting = false;
        opening.get().filter(question -> !question.request().equals(prefilled)).ifPresent(question -> {
            Run run = requests.warmUp(question.request());
            prefill = new Attempt("", question, run, true);
            run.onEnd(end -> prefillEnded(question, end));
        });
    }

    private void prefillEnded(SessionContext.Question question, End end) {
        prefill = null;
        context.warmUpEnded(question, end);
        FailureCode code = end.getFailure().getCode();
        resting = code == FailureCode.FAILURE_CODE_FULL || code == FailureCode.FAILURE_CODE_UNAVAILABLE;
        prefilled = resting ? prefilled : question.request();
        alarms.set(this, resting ? RETRY : Duration.ZERO, this::prefill);
    }

    private void dropReply() {
        if (reply != null) {
            reply.run().abandon();
            reply = null;
        }
    }

    private void stopPrefill() {
        if (prefill != null) {
            prefill.run().abandon();
            prefill = null;
        }
    }

    private static Set<Entry> newImages(SessionContext.Question question) {
        return question.unseen().arrivedNanos().keySet();
    }
}
