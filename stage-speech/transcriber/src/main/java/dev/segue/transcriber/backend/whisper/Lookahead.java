package dev.segue.transcriber.backend.whisper;

import dev.segue.models.onnx.RunControl;
import dev.segue.transcriber.Excerpt;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * Recognises a long recording's next windows beside the one that is asked for, so that they share the decoder's steps.
 * It is a guess at what will be asked, and a wrong one is dropped, so the transcript is the same without it.
 */
final class Lookahead implements AutoCloseable {
    interface Work {
        Heard recognise(Excerpt excerpt, Hints hints, RunControl control);
    }

    private record Guess(long start, long end, Hints hints, RunControl control, CompletableFuture<Heard> heard) {}

    private final Work work;
    private final Runnable wake;
    private final RunControl own = new RunControl();
    private final Queue<Guess> guesses = new ConcurrentLinkedQueue<>();
    private long lastEnd = Long.MIN_VALUE;

    /** Whether any excerpt has had to be cut up. That moves all the later ones, and is apt to happen again. */
    private boolean unsteady;

    /** {@code wake} follows each termination of a control. */
    Lookahead(Work work, Runnable wake) {
        this.work = work;
        this.wake = wake;
    }

    /** {@code next} gives the excerpts that are likely to follow, as many as there is room for. */
    Heard recognise(Excerpt excerpt, Hints hints, Supplier<List<Excerpt>> next) {
        boolean first = lastEnd == Long.MIN_VALUE;
        unsteady |= excerpt.start() < lastEnd;
        lastEnd = excerpt.end();
        Guess guess = guesses.peek();
        if (guess != null
                && guess.start() == excerpt.start()
                && guess.end() == excerpt.end()
                && guess.hints().equals(hints)) {
            try {
                return guess.heard().join();
            } catch (CompletionException e) {
                throw e.getCause() instanceof RuntimeException cause ? cause : e;
            } finally {
                guesses.remove();
            }
        }
        close();
        // The first window tells the language.
        if (!first && !unsteady) {
            next.get().forEach(later -> guess(later, hints));
        }
        return work.recognise(excerpt, hints, own);
    }

    /** Stops all work, now and later. Any thread may call it. */
    void terminate() {
        own.terminate();
        terminateGuesses();
    }

    /** Returns once no guess is being worked on. */
    @Override
    public void close() {
        terminateGuesses();
        guesses.forEach(guess -> guess.heard().handle((_, _) -> true).join());
        guesses.clear();
    }

    private void terminateGuesses() {
        guesses.forEach(guess -> guess.control().terminate());
        wake.run();
    }

    private void guess(Excerpt excerpt, Hints hints) {
        var control = new RunControl();
        guesses.add(new Guess(
                excerpt.start(),
                excerpt.end(),
                hints,
                control,
                CompletableFuture.supplyAsync(
                        () -> work.recognise(excerpt, hints, control), Thread::startVirtualThread)));
    }
}
