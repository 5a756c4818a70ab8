package dev.segue.gateway.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MailboxTest {
    private static final int EACH = 20_000;

    private final Mailbox mailbox = new Mailbox();

    @Test
    void aTaskRunsOnItsCallersThreadOnlyIfNoneIsBeforeIt() {
        List<Thread> threads = new ArrayList<>();
        Runnable note = () -> threads.add(Thread.currentThread());

        mailbox.runOrPost(() -> {
            mailbox.runOrPost(note);
            mailbox.post(note);
            note.run();
        });
        awaitAll();

        assertThat(threads.stream().map(Thread.currentThread()::equals)).containsExactly(true, false, false);
    }

    @Test
    void tasksNeverOverlapAndEachThreadsKeepTheirOrder() {
        List<Integer> ran = new ArrayList<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(3)) {
            IntStream.range(0, 3).forEach(thread -> threads.execute(() -> send(thread * EACH, ran)));
        }
        awaitAll();

        assertThat(ran).hasSize(3 * EACH);
        IntStream.range(0, 3)
                .forEach(thread -> assertThat(ran.stream().filter(task -> task / EACH == thread))
                        .hasSize(EACH)
                        .isSorted());
    }

    private void send(int first, List<Integer> ran) {
        IntStream.range(first, first + EACH).forEach(task -> {
            if (task % 50 == 0) {
                mailbox.post(() -> ran.add(task));
            } else {
                mailbox.runOrPost(() -> ran.add(task));
            }
        });
    }

    private void awaitAll() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        mailbox.post(() -> done.complete(null));
        done.join();
    }
}
