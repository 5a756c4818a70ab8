package dev.segue.text.batch;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that help the engine's own through a list of small jobs. A GPU stands idle until they are done. */
final class Crew implements AutoCloseable {
    private final int helpers;
    private final ExecutorService threads;

    /** {@code size} counts the engine's thread. */
    Crew(int size) {
        helpers = size - 1;
        threads = Executors.newFixedThreadPool(
                Math.max(1, helpers),
                Thread.ofPlatform()
                        .name("sampler-", 1)
                        .stackSize(Engine.STACK_BYTES)
                        .daemon()
                        .factory());
    }

    /** Returns once all the jobs, which must not throw, have run. A helper that wakes late finds them taken. */
    void runAll(List<? extends Runnable> jobs) {
        AtomicInteger next = new AtomicInteger();
        CountDownLatch done = new CountDownLatch(jobs.size());
        Runnable work = () -> {
            for (int job = next.getAndIncrement(); job < jobs.size(); job = next.getAndIncrement()) {
                try {
                    jobs.get(job).run();
                } finally {
                    done.countDown();
                }
            }
        };
        for (int helper = 0; helper < Math.min(helpers, jobs.size() - 1); helper++) {
            threads.execute(work);
        }
        work.run();
        Uninterruptibles.awaitUninterruptibly(done);
    }

    @Override
    public void close() {
        threads.close();
    }
}
