package dev.segue.gateway.session;

import dev.segue.gateway.time.NanoClock;
import dev.segue.v1.End;
import dev.segue.v1.GenerateRequest;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Brings instructions, history and images into the stages' caches between replies, one request at a time. A change that
 * comes meanwhile waits for the next, so a camera that is quicker than the vision stage skips frames.
 */
final class WarmUps {
    private record Running(SessionContext.Question question, Run run) {}

    /** How long to leave a stage alone that was full or unready. */
    private static final long RETRY_NANOS = Duration.ofSeconds(1).toNanos();

    private final SessionRequests requests;
    private final SessionContext context;
    private final NanoClock clock;
    private @Nullable Running running;
    private @Nullable GenerateRequest done;
    private long notBeforeNanos;

    WarmUps(SessionRequests requests, SessionContext context, NanoClock clock) {
        this.requests = requests;
        this.context = context;
        this.clock = clock;
        this.notBeforeNanos = clock.nanos();
    }

    void startIfStale(Settings settings) {
        if (running == null && clock.nanos() - notBeforeNanos >= 0) {
            context.warmUp(settings)
                    .filter(question -> !question.request().equals(done))
                    .ifPresent(question -> running = new Running(question, requests.warmUp(question.request())));
        }
    }

    void advance() {
        Running current = running;
        if (current != null) {
            current.run().end().ifPresent(end -> ended(current.question(), end));
        }
    }

    /** Stops for a turn that is ending, if it is encoding an image that the reply will not use. */
    void yieldFrameTo(SessionContext.Question reply) {
        if (running != null && !newImages(reply).containsAll(newImages(running.question()))) {
            close();
        }
    }

    /** Stops for a reply, which takes the prefill over, unless that would throw away work on the reply's own images. */
    void yieldTo(SessionContext.Question reply) {
        yieldFrameTo(reply);
        if (running != null && newImages(running.question()).isEmpty()) {
            close();
        }
    }

    void close() {
        if (running != null) {
            running.run().abandon();
            running = null;
        }
    }

    private void ended(SessionContext.Question question, End end) {
        running = null;
        context.warmUpEnded(question, end);
        switch (end.getFailure().getCode()) {
            case FAILURE_CODE_FULL, FAILURE_CODE_UNAVAILABLE -> notBeforeNanos = clock.nanos() + RETRY_NANOS;
            default -> done = question.request();
        }
    }

    private static Set<Entry> newImages(SessionContext.Question question) {
        return question.unseen().arrivedNanos().keySet();
    }
}
