package dev.segue.deployment.process;

import dev.segue.deployment.Notice;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** Whoever started this process, as the process sees them: a parent that reads notices, or a person who reads logs. */
public final class Supervisor {
    /** An orphan has nobody to serve, so its shutdown hooks get only a moment. */
    private static final Duration ORPHAN_GRACE = Duration.ofSeconds(3);

    private final boolean parentReads;
    private final Map<String, Long> loggedTenths = new ConcurrentHashMap<>();

    private Supervisor(boolean parentReads) {
        this.parentReads = parentReads;
    }

    public static Supervisor of(String[] args) {
        return new Supervisor(List.of(args).contains("--supervised"));
    }

    /** Makes a supervised process exit when its standard input closes, as it does however the parent dies. */
    public void exitWithParent() {
        if (parentReads) {
            Thread.ofPlatform().name("parent-watch").daemon().start(Supervisor::awaitOrphaning);
        }
    }

    public void tell(Notice notice) {
        if (notice instanceof Notice.Ready) {
            StartupCache.serviceIsReady();
        }
        if (parentReads) {
            System.out.println(notice.toLine());
        } else if (notice instanceof Notice.Failed(String message)) {
            System.err.println("segue: " + message);
        } else if (notice instanceof Notice.Progress(long done, long total, String label)) {
            long tenths = total == 0 ? 10 : done * 10 / total;
            if (!Long.valueOf(tenths).equals(loggedTenths.put(label, tenths))) {
                LoggerFactory.getLogger(Supervisor.class).info("{}: {}%", label, tenths * 10);
            }
        }
    }

    /** Reports why the process cannot start, and exits. */
    public void fail(Throwable error) {
        Throwable cause = error;
        while (cause.getCause() != null && isWrapper(cause)) {
            cause = cause.getCause();
        }
        boolean forUsers = cause.getClass().getName().startsWith("dev.segue.");
        if (!forUsers) {
            LoggerFactory.getLogger(Supervisor.class).error("Start-up failed", cause);
        }
        tell(new Notice.Failed(forUsers ? String.valueOf(cause.getMessage()) : cause.toString()));
        System.exit(1);
    }

    private static boolean isWrapper(Throwable error) {
        return error instanceof CompletionException
                || error.getClass().getName().startsWith("org.springframework.");
    }

    private static void awaitOrphaning() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            // A broken pipe says the same as a closed one.
        }
        try {
            Thread.ofPlatform().name("exit").start(() -> System.exit(0)).join(ORPHAN_GRACE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Runtime.getRuntime().halt(0);
    }
}
