package dev.segue.gateway.session;

import dev.segue.gateway.turn.Transcripts;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.FinishReason;
import dev.segue.v1.GenerateRequest;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Turns a session's recordings into words, once each and in order. While the speaker pauses it guesses that the turn is
 * over and starts on it, and a guess that proves right is the turn's transcription.
 */
final class Transcriptions {
    /** A recording has been heard, or could not be. */
    record Result(Entry entry, int part, End end, long startedNanos) {
        String text() {
            return textOf(end);
        }

        Result reworded(String text) {
            return text.equals(text()) || end.getTranscriptsCount() == 0
                    ? this
                    : new Result(
                            entry,
                            part,
                            end.toBuilder()
                                    .setTranscripts(0, Transcripts.reworded(end.getTranscripts(0), text))
                                    .build(),
                            startedNanos);
        }

        Result failed(Failure why) {
            return new Result(
                    entry,
                    part,
                    end.toBuilder().clearTranscripts().setFailure(why).build(),
                    startedNanos);
        }
    }

    private record Job(Entry entry, int part, GenerateRequest request) {}

    /** Beyond this many recordings the session takes no commands, which slows a client that sends a file at full speed. */
    private static final int MAX_BACKLOG = 4;

    private final SessionRequests requests;
    private final Queue<Job> jobs = new ArrayDeque<>();
    private @Nullable Run running;
    private boolean runningWasGuess;
    private @Nullable GenerateRequest paused;
    private @Nullable Run guess;

    Transcriptions(SessionRequests requests) {
        this.requests = requests;
    }

    void pause(GenerateRequest soFar) {
        resume();
        paused = soFar;
    }

    void resume() {
        paused = null;
        if (guess != null) {
            guess.abandon();
            guess = null;
        }
    }

    boolean isPaused() {
        return paused != null;
    }

    /** What the speaker said before the pause, if that is known and was anything. */
    Optional<String> guessed() {
        return Optional.ofNullable(guess)
                .flatMap(Run::end)
                .filter(end -> end.getFinishReason() == FinishReason.FINISH_REASON_STOP)
                .map(Transcriptions::textOf)
                .filter(text -> !text.isBlank());
    }

    void add(Entry entry, int part, GenerateRequest request) {
        jobs.add(new Job(entry, part, request));
    }

    /** As {@link #add}, for the turn that has just stopped. */
    void addTurn(Entry entry, GenerateRequest request) {
        if (jobs.isEmpty() && guess != null) {
            guess.adopt();
            running = guess;
            runningWasGuess = true;
            guess = null;
        }
        resume();
        add(entry, 0, request);
    }

    /** Starts whatever can start, and takes the next result if it is here. */
    Optional<Result> poll() {
        Job job = jobs.peek();
        if (job == null) {
            if (paused != null && guess == null) {
                guess = requests.transcribe(paused, true);
            }
            return Optional.empty();
        }
        if (running == null || (runningWasGuess && running.foundNoRoom())) {
            running = requests.transcribe(job.request(), false);
            runningWasGuess = false;
        }
        Run run = running;
        Optional<End> end = run.end();
        if (end.isPresent()) {
            jobs.remove();
            running = null;
        }
        return end.map(last -> new Result(job.entry(), job.part(), last, run.startedNanos()));
    }

    boolean isBusy() {
        return !jobs.isEmpty();
    }

    boolean hasRoom() {
        return jobs.size() < MAX_BACKLOG;
    }

    long bytes() {
        return jobs.stream().mapToLong(job -> job.request().getSerializedSize()).sum();
    }

    void close() {
        resume();
        if (running != null) {
            running.abandon();
        }
    }

    private static String textOf(End end) {
        return end.getTranscriptsCount() == 0 ? "" : end.getTranscripts(0).getText();
    }
}
