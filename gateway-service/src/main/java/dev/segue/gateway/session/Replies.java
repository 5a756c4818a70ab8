package dev.segue.gateway.session;

import com.google.common.collect.Streams;
import dev.segue.proto.SegueException;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.RefusalReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides when a session's replies start and stop. One at a time enters the history, and a few may run out of band. */
final class Replies {
    private static final int MAX_OUT_OF_BAND = 4;

    private final SessionRequests requests;
    private final SessionContext context;
    private final Anticipation anticipation;
    private final History history;
    private final Microphone microphone;
    private final Events events;
    private final Alarms alarms;
    private final Minutes minutes;
    private final List<Wish> wishesAside = new ArrayList<>();
    private final List<LiveReply> aside = new ArrayList<>();
    private @Nullable Wish greeting;
    private @Nullable Wish wish;
    private boolean wishHasWords;
    private @Nullable Failure wishFailure;
    private @Nullable LiveReply running;

    Replies(
            SessionRequests requests,
            SessionContext context,
            Anticipation anticipation,
            History history,
            Microphone microphone,
            Events events,
            Alarms alarms,
            Minutes minutes) {
        this.requests = requests;
        this.context = context;
        this.anticipation = anticipation;
        this.history = history;
        this.microphone = microphone;
        this.events = events;
        this.alarms = alarms;
        this.minutes = minutes;
    }

    /** Whether a reply for the history is running or waiting. */
    boolean isBusy() {
        return running != null || wish != null || greeting != null;
    }

    boolean isBusyAside() {
        return !aside.isEmpty() || !wishesAside.isEmpty();
    }

    boolean isRunning() {
        return running != null;
    }

    boolean isStopping() {
        return all().anyMatch(LiveReply::isStopping);
    }

    long bytes() {
        return Streams.concat(Stream.ofNullable(wish), wishesAside.stream(), all().map(LiveReply::wish))
                .mapToLong(Wish::bytes)
                .sum();
    }

    /** One for the history takes the place of one that a turn's end has left waiting, and waits for a greeting. */
    void ask(Wish asked) {
        if (asked.kind() == Wish.Kind.OUT_OF_BAND) {
            if (aside.size() + wishesAside.size() >= MAX_OUT_OF_BAND) {
                throw SegueException.full(
                        "conversation", "A session runs at most " + MAX_OUT_OF_BAND + " replies out of band.");
            }
            wishesAside.add(asked);
            return;
        }
        if ((running != null && running.wish().kind() != Wish.Kind.GREETING) || isAsked()) {
            throw new Refused(
                    RefusalReason.REFUSAL_REASON_REPLY_RUNNING,
                    "",
                    "A reply is running already. Wait for its end, or cancel it.");
        }
        wish = asked;
        wishFailure = null;
    }

    void greet(Wish wanted) {
        greeting = wanted;
    }

    /** A turn has ended. It gets a reply if it, or a turn before it that got none, proves to have words. */
    void turnEnded(Wish unasked, boolean knownToHaveWords) {
        if (!isAsked()) {
            wish = unasked;
            wishFailure = null;
        }
        wishHasWords |= knownToHaveWords;
    }

    void heard(Dictation.Result result) {
        wishHasWords |= !result.transcript().getText().isBlank();
        if (wish != null) {
            wish.timeline().add(result.end(), result.startedNanos());
            wishFailure = result.end().hasFailure() ? result.end().getFailure() : wishFailure;
        }
    }

    /** Stops the reply with this id, or the one for the history if it is empty. */
    void cancel(String id) {
        Optional<LiveReply> named =
                all().filter(reply -> reply.answer().id().equals(id)).findAny();
        if (id.isEmpty() ? !isBusy() : named.isEmpty()) {
            throw new Refused(
                    RefusalReason.REFUSAL_REASON_NO_REPLY_TO_CANCEL,
                    "",
                    // LiveKit knows this refusal by its first two words.
                    "Cancellation failed: no " + (id.isEmpty() ? "" : "such ") + "reply is running.");
        }
        named.filter(aside::contains)
                .ifPresentOrElse(
                        reply -> reply.stop(false, () -> {}),
                        () -> stop(false, running == null ? () -> {} : history.cutByClock()));
    }

    /** The speaker has cut in, on a reply that is running or only still playing. */
    void interrupt() {
        stop(true, history.cutByClock());
    }

    /** Runs {@code change} once no reply is writing the item. */
    void whenLeftAlone(String itemId, Runnable change) {
        if (running != null && running.answer().writes(itemId)) {
            stop(false, change);
        } else {
            change.run();
        }
    }

    /** Passes on what was held for the client or the speaker. */
    void relay() {
        all().toList().forEach(LiveReply::relay);
    }

    /** Starts whichever replies are wanted and may run. Every recording in the history must have been heard. */
    void startWanted() {
        while (!wishesAside.isEmpty()) {
            Wish wanted = wishesAside.removeFirst();
            aside.add(start(wanted, anticipation.start(Ids.reply(), context.reply(wanted), false)));
        }
        if (running != null || microphone.isInDoubt()) {
            return;
        }
        if (greeting != null) {
            running = start(greeting, anticipation.start(Ids.reply(), context.reply(greeting), false));

            greeting = null;
        } else if (wish != null) {
            Wish wanted = wish;
            wish = null;
            if (wishFailure != null) {
                endUnstarted(wanted, Run.failed(wishFailure), false);
            } else if (wanted.kind() == Wish.Kind.ASKED || wishHasWords) {
                wishHasWords = false;
                running = start(wanted, anticipation.take(context.reply(wanted)));
                running.relay();
            }
        }
    }

    void close() {
        all().forEach(LiveReply::abandon);
    }

    private void stop(boolean bySpeech, Runnable then) {
        LiveReply current = running;
        Wish waiting = wish;
        wish = null;
        greeting = bySpeech ? greeting : null;
        Runnable rest = () -> {
            if (waiting != null && (waiting.kind() == Wish.Kind.ASKED || (current == null && !bySpeech))) {
                endUnstarted(waiting, LiveReply.aborted(End.getDefaultInstance()), bySpeech);
            }
            then.run();
        };
        if (current == null || current.isStopping()) {
            rest.run();
        } else {
            current.stop(bySpeech, rest);
        }
    }

    private LiveReply start(Wish wanted, Anticipation.Attempt attempt) {
        Answer answer = answer(attempt.id(), wanted);
        wanted.say().ifPresent(answer::write);
        return new LiveReply(wanted, attempt, answer, anticipation, alarms, this::mayPass, this::ended);
    }

    private Answer answer(String id, Wish wanted) {
        return new Answer(
                id,
                wanted,
                wanted.kind() == Wish.Kind.GREETING ? context.lastAnsweredItemId() : context.lastItemId(),
                wanted.kind() == Wish.Kind.OUT_OF_BAND ? history.scratch() : history,
                events,
                microphone::plays,
                minutes::replied);
    }

    /** A reply does not begin to talk over someone who may be going on with their turn. */
    private boolean mayPass(LiveReply reply) {
        return events.hasRoomForReply()
                && !(reply.equals(running)
                        && microphone.isInDoubt()
                        && !reply.answer().hasBegun());
    }

    private void ended(LiveReply reply, End end) {
        requests.replyEnded();
        if (!aside.remove(reply)) {
            running = null;
            if (reply.wish().input().isEmpty() && reply.wish().say().isEmpty()) {
                context.replyEnded(reply.question(), end);
            }
        }
    }

    private void endUnstarted(Wish wanted, End end, boolean bySpeech) {
        answer(Ids.reply(), wanted).end(end, alarms.nanos(), bySpeech);
    }

    private boolean isAsked() {
        return wish != null && wish.kind() == Wish.Kind.ASKED;
    }

    private Stream<LiveReply> all() {
        return Stream.concat(Stream.ofNullable(running), aside.stream());
    }
}
