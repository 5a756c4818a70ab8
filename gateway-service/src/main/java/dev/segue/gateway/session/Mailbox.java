package dev.segue.gateway.session;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs tasks, which must not throw, one at a time and in order. Whichever thread runs one is "the session's thread". */
final class Mailbox {
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

    /** Counts the task that is running too. Whoever raises it from zero sees to it that the tasks are run. */
    private final AtomicInteger unfinished = new AtomicInteger();

    /** Has another thread run the task. */
    void post(Runnable task) {
        waiting.add(task);
        if (unfinished.getAndIncrement() == 0) {
            startDraining();
        }
    }

    /**
     * Runs the task on this thread if none is before it, and otherwise posts it. A microphone brings fifty tasks a second, and
     * most take less time than waking a thread does.
     */
    void runOrPost(Runnable task) {
        if (!unfinished.compareAndSet(0, 1)) {
            post(task);
            return;
        }
        task.run();
        if (unfinished.decrementAndGet() > 0) {
            startDraining();
        }
    }

    private void startDraining() {
        Thread.ofVirtual().name("session").start(() -> {
            do {
                waiting.remove().run();
            } while (unfinished.decrementAndGet() > 0);
        });
    }
}
