package dev.segue.text.batch;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that help the engine's own through a list of small jobs. A GPU stands idle until they are done. */
final class Crew implements AutoCloseable {
    private final int helpers;
    private final ExecutorService threads;

    /** {@code size} counts the engine's thread. */
    Crew(int size) {
        helpers = size - 1;
        int count = Math.max(1, helpers);
        threads = new ThreadPoolExecutor(
                count,
                count,
                0,
                TimeUnit.SECONDS,
                new LinkedTransferQueue<>(),
                Thread.ofPlatform()
                        .name("sampler-", 1)
                        .stackSize(Engine.STACK_BYTES)
                        .daemon()
                        .factory(),
                new ThreadPoolExecutor.DiscardPolicy());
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
        share(work, Math.min(helpers, jobs.size() - 1));
        Uninterruptibles.awaitUninterruptibly(done);
    }

    /** Waking a thread takes about as long as a job, so those that are woken wake the rest. */
    private void share(Runnable work, int others) {
        for (int left = others; left > 0; left /= 2) {
            int theirs = (left - 1) / 2;
            threads.execute(() -> share(work, theirs));
        }
        work.run();
    }

    @Override
    public void close() {

        threads.shutdown();
    }
}
