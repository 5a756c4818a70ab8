package dev.segue.gateway.session;

import dev.segue.gateway.access.Attribution;
import dev.segue.v1.Failure;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What operators are told of sessions. Any thread may call it. */
public interface Journal {
    void opened(Attribution whose, String id);

    /** {@code id} is empty if it was the session itself that was refused. */
    void refused(Attribution whose, String id, Failure why);

    /** {@code why} is null if the client ended it. */
    void closed(Attribution whose, String id, Duration length, int replies, @Nullable Failure why);
}
