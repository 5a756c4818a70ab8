package dev.segue.gateway.telemetry;

import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.session.Journal;
import dev.segue.v1.Failure;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a line as a session begins and one as it ends. Its requests' lines have the same id. */
public record SessionLog(Refusals refusals) implements Journal {
    private static final Logger log = LoggerFactory.getLogger(SessionLog.class);

    @Override
    public void opened(Attribution whose, String id) {
        new LogLine().with("session", id).with(whose).with("state", "opened").writeTo(log.atInfo());
    }

    @Override
    public void refused(Attribution whose, String id, Failure why) {
        refusals.inSession(whose, id, why);
    }

    @Override
    public void closed(Attribution whose, String id, Duration length, int replies, @Nullable Failure why) {
        LogLine line = new LogLine()
                .with("session", id)
                .with(whose)
                .with("state", "closed")
                .with("total_ms", length.toMillis())
                .with("replies", replies);
        (why == null ? line : line.with(why)).writeTo(log.atInfo());
    }
}
