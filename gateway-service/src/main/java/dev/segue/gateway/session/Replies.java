package dev.segue.gateway.session;

import dev.segue.gateway.time.NanoClock;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.RefusalReason;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a session's reply starts and stops. One runs at a time.
 *
 * <p>While the speaker pauses, the reply that would follow is requested ahead and its events are left with the pipeline.
 * It is taken up if the turn then asks for exactly the same, and otherwise nobody ever learns of it.
 */
final class Replies {
    private record Attempt(String id, SessionContext.Question question, Run run, boolean ahead) {}

    private record Running(Attempt attempt, Answer answer) {}

    private final SessionRequests requests;
    private final SessionContext context;
    private final WarmUps warmUps;
    private final History history;
    private final Events events;
    private final NanoClock clock;
    private @Nullable Wish wish;
    private boolean wishHasWords;
    private @Nullable Failure wishFailure;
    private @Nullable Attempt ahead;
    private @Nullable Running running;

    Replies(
            SessionRequests requests,
            SessionContext context,
            WarmUps warmUps,
            History history,
            Events events,
            NanoClock clock) {
        this.requests = requests;
        this.context = context;
        this.warmUps = warmUps;
        this.history = history;
        this.events = events;
        this.clock = clock;
    }

    boolean isBusy() {
        return running != null || wish != null;
    }

    boolean isRunning() {
        return running != null;
    }

    boolean isWriting(Entry entry) {
        return running != null && running.answer().writes(entry);
    }

    /** The client asks for a reply. It takes the place of one that a turn's end has left waiting. */
    void ask(Wish asked) {
        if (running != null || (wish != null && wish.asked())) {
            throw new Refused(
                    RefusalReason.REFUSAL_REASON_REPLY_RUNNING,
                    "",
                    "A reply is running already. Wait for its end, or cancel it.");
        }
        wish = asked;
        wishFailure = null;
    }

    /** A turn has ended. It gets a reply if it, or a turn before it that got none, proves to have words. */
    void turnEnded(Wish unasked, boolean knownToHaveWords) {
        if (wish == null || !wish.asked()) {
            wish = unasked;
            wishFailure = null;
        }
        wishHasWords |= knownToHaveWords;
    }

    void heard(Transcriptions.Result result) {
        wishHasWords |= !result.text().isBlank();
        if (wish != null) {
            wish.timeline().add(result.end(), result.startedNanos());
            wishFailure = result.end().hasFailure() ? result.end().getFailure() : wishFailure;
        }
    }

    /** Stops the reply with this id, or any if it is empty. */
    void cancel(String id) {
        if (!isBusy()
                || !(id.isEmpty() || (running != null && running.answer().id().equals(id)))) {
            throw new Refused(
                    RefusalReason.REFUSAL_REASON_NO_REPLY_TO_CANCEL,
                    "",
                    // LiveKit knows this refusal by its first two words.
                    "Cancellation failed: no " + (id.isEmpty() ? "" : "such ") + "reply is running.");
        }
        boolean wasRunning = running != null;
        stop(false);
        if (wasRunning) {
            history.cutByClock(clock.nanos());
        }
    }

    /** The speaker has cut in, on a reply that is running or only still playing. */
    void interrupt() {
        long nowNanos = clock.nanos();
        stop(true);
        history.cutByClock(nowNanos);
    }

    /** Stops the reply that is running or waiting, and returns once the stages have let go of it. */
    void stop(boolean bySpeech) {
        Running current = running;
        if (current != null) {
            End last = current.attempt().run().stop();
            end(current, aborted(last.toBuilder()), bySpeech);
        }
        Wish waiting = wish;
        wish = null;
        if (waiting != null && (waiting.asked() || (current == null && !bySpeech))) {
            endUnstarted(waiting, aborted(End.newBuilder()), bySpeech);
        }
    }

    /** Passes on what has come for the running reply, as far as the client keeps up. */
    void relay() {
        Running current = running;
        if (current == null) {
            return;
        }
        Attempt attempt = current.attempt();
        if (attempt.ahead() && attempt.run().foundNoRoom()) {
            attempt = attempt(attempt.id(), attempt.question(), false);
            current = new Running(attempt, current.answer());
            running = current;
        }
        if (events.hasRoomForReply()) {
            Answer answer = current.answer();
            attempt.run().poll().ifPresent(event -> answer.pass(event, clock.nanos()));
        }
        if (attempt.run().end().isPresent()) {
            end(current, attempt.run().end().orElseThrow(), false);
        }
    }

    /** Starts the reply that is wanted, if none is running. Every recording in the history must have been heard. */
    void startIfWanted() {
        Wish wanted = wish;
        if (wanted == null || running != null) {
            return;
        }
        wish = null;
        if (wishFailure != null) {
            End.Builder failed = End.newBuilder().setFinishReason(FinishReason.FINISH_REASON_ERROR);
            endUnstarted(wanted, failed.setFailure(wishFailure).build(), false);
        } else if (wanted.asked() || wishHasWords) {
            start(wanted);
            relay();
        }
    }

    /** Has the reply to {@code question} made ahead; with none, drops what was. */
    void workAhead(SessionContext.@Nullable Question question) {
        if (ahead != null && (question == null || !ahead.question().request().equals(question.request()))) {
            ahead.run().abandon();
            ahead = null;
        }
        if (ahead == null && question != null) {
            ahead = attempt(Ids.reply(), question, true);
        }
    }

    void close() {
        workAhead(null);
        if (running != null) {
            running.attempt().run().abandon();
        }
    }

    private void start(Wish wanted) {
        SessionContext.Question question = context.reply(wanted.settings(), "");
        Attempt attempt = ahead;
        if (attempt != null && attempt.question().request().equals(question.request()) && !hasFailed(attempt)) {
            attempt.run().adopt();
            ahead = null;
        } else {
            workAhead(null);
            attempt = attempt(Ids.reply(), question, false);
        }
        wishHasWords = false;

        running = new Running(attempt, new Answer(attempt.id(), wanted, context.lastItemId(), history, events));
    }

    private Attempt attempt(String id, SessionContext.Question question, boolean isAhead) {
        warmUps.yieldTo(question);
        GenerateRequest request =
                question.request().toBuilder().setRequestId(id).build();
        return new Attempt(id, question, requests.reply(request, isAhead), isAhead);
    }

    private void end(Running reply, End end, boolean bySpeech) {
        running = null;
        requests.replyEnded();
        reply.answer().end(end, reply.attempt().run().startedNanos(), bySpeech);
        context.replyEnded(reply.attempt().question(), end);
    }

    private void endUnstarted(Wish wanted, End end, boolean bySpeech) {
        new Answer(Ids.reply(), wanted, null, history, events).end(end, clock.nanos(), bySpeech);
    }

    private static boolean hasFailed(Attempt attempt) {
        return attempt.run().end().filter(End::hasFailure).isPresent();
    }

    /** Even a request that had finished counts as aborted, because its last events are never passed on. */
    private static End aborted(End.Builder end) {
        return end.setFinishReason(FinishReason.FINISH_REASON_ABORT)
                .clearFailure()
                .build();
    }
}
