package dev.segue.gateway.testing;

import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** The lines that operators see by default, from now until it is closed. Open it after the mesh, whose start resets the log. */
public final class Logged extends AppenderBase<ILoggingEvent> implements AutoCloseable {
    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.segue.gateway.telemetry");
    private final List<String> lines = new CopyOnWriteArrayList<>();

    public Logged() {
        start();
        logger.setLevel(Level.INFO);
        logger.addAppender(this);
    }

    /** All of them, once one holds this. */
    public List<String> upTo(String text) {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .until(() -> lines, all -> all.stream().anyMatch(line -> line.contains(text)));
    }

    @Override
    protected void append(ILoggingEvent event) {
        lines.add(event.getFormattedMessage());
    }

    @Override
    public void close() {
        logger.detachAppender(this);
    }
}
