package dev.segue.launcher;

import dev.segue.deployment.host.HostMemory;
import java.io.IOException;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds the AOT caches that are due while a mesh has nothing to do. A low priority alone is not enough, since a build
 * would still use up a container's CPU quota and hold memory; so it is killed as soon as the mesh works, and begun again
 * at the next lull.
 */
final class IdleFiller implements AutoCloseable {
    /** Two seconds of quiet polls, which the gaps within a conversation's turn do not reach. */
    private static final int LULL_POLLS = 8;

    /** Of one core. Heartbeats take a few hundredths, and any inference a whole one. */
    private static final double BUSY_SHARE = 0.35;

    /** A build was seen to peak at 330 MiB, which no lease covers. */
    private static final long BUILD_BYTES = 512L << 20;

    private static final Logger LOG = LoggerFactory.getLogger(IdleFiller.class);

    private final Install install;
    private final LongSupplier meshCpuNanos;
    private final Thread thread =
            Thread.ofPlatform().daemon().name("aot-filler").unstarted(this::fill);
    private long lastCpuNanos;
    private long lastPollNanos = System.nanoTime();

    /** The supplier gives the CPU time that the mesh's processes have used so far. */
    IdleFiller(Install install, LongSupplier meshCpuNanos) {
        this.install = install;
        this.meshCpuNanos = meshCpuNanos;
    }

    void start() {
        thread.start();
    }

    @Override
    public void close() {
        thread.interrupt();
        try {
            thread.join();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private void fill() {
        try {
            // By the first lull the gateway is ready too, and its own recording counts.
            awaitLull();
            for (AotCache cache : StartupCaches.all(install)) {
                fill(cache);
            }
        } catch (InterruptedException _) {
            // The mesh is stopping. What was recorded waits for the next one.
        }
    }

    private void fill(AotCache cache) throws InterruptedException {
        try {
            while (cache.canImprove() && HostMemory.availableBytes().orElse(BUILD_BYTES) >= BUILD_BYTES) {
                if (cache.build(this::wasQuiet) == AotCache.Outcome.BUILT) {
                    LOG.info("Built the AOT cache {} for the next start", cache.file());
                    return;
                }
                awaitLull();
            }
        } catch (IOException e) {
            LOG.warn("Cannot build the AOT cache {}: {}", cache.file(), e.getMessage());
        }
    }

    private void awaitLull() throws InterruptedException {
        int quietPolls = 0;
        while (quietPolls < LULL_POLLS) {
            Thread.sleep(AotCache.POLL);
            quietPolls = wasQuiet() ? quietPolls + 1 : 0;
        }
    }

    /** Since the last time this was asked. */
    private boolean wasQuiet() {
        long cpu = meshCpuNanos.getAsLong();
        long now = System.nanoTime();
        // The kernel counts CPU time in ticks of 10 ms, so a short interval says nothing.
        boolean quiet = cpu - lastCpuNanos < BUSY_SHARE * Math.max(now - lastPollNanos, AotCache.POLL.toNanos());
        lastCpuNanos = cpu;
        lastPollNanos = now;
        return quiet;
    }
}
