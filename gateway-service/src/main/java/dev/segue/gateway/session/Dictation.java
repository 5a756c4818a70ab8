package dev.segue.gateway.session;

import com.google.common.base.Splitter;
import dev.segue.gateway.sound.Reel;
import dev.segue.gateway.turn.Transcripts;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.media.Pcm16;
import dev.segue.v1.End;
import dev.segue.v1.Failure;
import dev.segue.v1.FailureCode;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Recording;
import dev.segue.v1.Transcript;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The words of one turn or recording, heard a piece at a time so that only the last piece is left when it ends. That piece
 * may be a guess, begun at a pause that may not be the end.
 */
final class Dictation {
    /** All of it has been heard, or could not be. The times are those of the last piece. */
    record Result(End end, long startedNanos) {
        Transcript transcript() {
            return end.getTranscriptsCount() == 0 ? Transcript.getDefaultInstance() : end.getTranscripts(0);
        }

        Result reworded(String text) {
            return new Result(
                    end.toBuilder()
                            .clearTranscripts()
                            .addTranscripts(Transcripts.reworded(transcript(), text))
                            .build(),
                    startedNanos);
        }

        Result failed(Failure why) {
            return new Result(end.toBuilder().clearTranscripts().setFailure(why).build(), startedNanos);
        }
    }

    private static final class Piece {
        final GenerateRequest request;

        /** Present while it is a guess. */
        @Nullable
        Consumer<Optional<Transcript>> onGuessed;

        TurnOptions kind = TurnOptions.STREAMED;

        @Nullable
        Run run;

        boolean ranAhead;

        Piece(GenerateRequest request) {
            this.request = request;
        }
    }

    /** How long a piece waits for a transcriber that is being restarted. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final Duration RETRY = Duration.ofMillis(250);
    private static final int MAX_BACKLOG = 4;

    /** Enough for a piece to go on with the sentence before it. */
    private static final int CONTEXT_WORDS = 12;

    /** Less than two seconds is too little to tell a language by. */
    private static final int TELLING_BYTES = 2 * Reel.RATE_HZ * Pcm16.BYTES_PER_SAMPLE;

    private static final double MEANT_CLOSURE = 0.7;

    private final SessionRequests requests;
    private final Alarms alarms;
    private final String usualLanguage;
    private final Consumer<String> onSettled;
    private final Deque<Piece> pieces = new ArrayDeque<>();
    private Result soFar;

    /** The last guess at the piece that follows {@link #soFar}. */
    private String draft = "";

    private OptionalLong unavailableSince = OptionalLong.empty();
    private @Nullable Consumer<Result> onFinished;

    /**
     * @param usualLanguage for a guess that is too short to show its own; may be empty
     * @param onSettled told, after each piece but the last, of all the words that will not change
     */
    Dictation(SessionRequests requests, Alarms alarms, String usualLanguage, Consumer<String> onSettled) {
        this.requests = requests;
        this.alarms = alarms;
        this.usualLanguage = usualLanguage;
        this.onSettled = onSettled;
        soFar = new Result(End.getDefaultInstance(), alarms.nanos());
    }

    void add(GenerateRequest request) {
        append(new Piece(request));
    }

    /** {@code onGuessed} gets all the words up to the end of this piece, or nothing if they cannot be had soon. */
    void guess(GenerateRequest request, TurnOptions kind, Consumer<Optional<Transcript>> onGuessed) {
        Piece piece = new Piece(request);
        piece.kind = kind;
        piece.onGuessed = onGuessed;
        append(piece);
    }

    void keepGuess() {
        guess().ifPresent(piece -> {
            piece.onGuessed = null;
            Optional.ofNullable(piece.run).ifPresent(Run::adopt);
        });
        work();
    }

    void dropGuess() {
        guess().ifPresent(_ -> Optional.ofNullable(pieces.removeLast().run).ifPresent(Run::abandon));
    }

    /** No piece will follow. */
    void finish(Consumer<Result> action) {
        onFinished = action;
        work();
    }

    /** Takes every step that has become possible. */
    private void work() {
        for (Piece piece = pieces.peek(); piece != null; piece = pieces.peek()) {
            Run run = piece.run == null ? start(piece) : piece.run;
            Optional<End> end = run.end();
            if (end.isEmpty() || piece.onGuessed != null || retries(piece, end.get())) {
                break;
            }
            pieces.remove();
            soFar = with(end.get(), run.startedNanos());
            draft = "";
            if (onFinished == null && !soFar.end().hasFailure()) {
                onSettled.accept(Transcripts.unclosed(soFar.transcript().getText()));
            }
        }
        Consumer<Result> action = onFinished;
        if (pieces.isEmpty() && action != null) {
            onFinished = null;
            action.accept(soFar);
        } else if (unavailableSince.isPresent()) {
            tellGuess(Optional.empty());
        }
    }

    boolean hasRoom() {
        return pieces.size() < MAX_BACKLOG;
    }

    long bytes() {
        return pieces.stream()
                .mapToLong(piece -> piece.request.getSerializedSize())
                .sum();
    }

    void abandon() {
        alarms.clear(this);
        pieces.forEach(piece -> Optional.ofNullable(piece.run).ifPresent(Run::abandon));
        pieces.clear();
    }

    private void append(Piece piece) {
        dropGuess();
        pieces.add(piece);
        work();
    }

    private Optional<Piece> guess() {
        return Optional.ofNullable(pieces.peekLast()).filter(piece -> piece.onGuessed != null);
    }

    private void tellGuess(Optional<Transcript> words) {
        guess().map(piece -> piece.onGuessed).ifPresent(action -> action.accept(words));
    }

    private Run start(Piece piece) {
        piece.ranAhead = piece.onGuessed != null;
        Run run = requests.transcribe(inContext(piece), piece.kind.withDraft(draft), piece.ranAhead);
        piece.run = run;
        run.onEnd(end -> {
            if (end.getFailure().getCode() != FailureCode.FAILURE_CODE_UNAVAILABLE) {
                unavailableSince = OptionalLong.empty();
            }
            if (piece.onGuessed == null) {
                work();
            } else {
                draft = new Result(end, 0).transcript().getText();
                tellGuess(Optional.of(with(end, 0))
                        .filter(all -> !all.end().hasFailure())
                        .map(Result::transcript));
            }
        });
        return run;
    }

    /** A guess takes no place in a queue, so its failure says nothing yet. */
    private boolean retries(Piece piece, End end) {
        if (end.hasFailure() && piece.ranAhead) {
            start(piece);
            return true;
        }
        if (end.getFailure().getCode() != FailureCode.FAILURE_CODE_UNAVAILABLE) {
            return false;
        }
        long sinceNanos = unavailableSince.orElseGet(alarms::nanos);
        unavailableSince = OptionalLong.of(sinceNanos);
        if (alarms.nanos() - sinceNanos >= PATIENCE.toNanos()) {
            alarms.clear(this);
            return false;
        }
        alarms.set(this, RETRY, () -> start(piece));
        return true;
    }

    private GenerateRequest inContext(Piece piece) {
        GenerateRequest request = piece.request;
        Transcript before = soFar.transcript();
        Recording.Builder recording = request.getTranscribe().toBuilder();
        if (recording.getLanguage().isEmpty() && recording.getPcm().getData().size() < TELLING_BYTES) {
            recording.setLanguage(
                    !before.getText().isEmpty() ? before.getLanguage() : piece.ranAhead ? usualLanguage : "");
        }
        if (!before.getText().isEmpty()) {
            // A transcriber punctuates as its prompt does, and closes every piece. So a mark stays only where it is
            // meant.
            boolean closed = Transcripts.closure(before).orElse(0) >= MEANT_CLOSURE;
            List<String> words =
                    Splitter.on(' ').splitToList(closed ? before.getText() : Transcripts.unclosed(before.getText()));
            recording.setPrompt((recording.getPrompt() + " "
                            + String.join(" ", words.subList(Math.max(0, words.size() - CONTEXT_WORDS), words.size())))
                    .strip());
        }
        return request.toBuilder().setTranscribe(recording).build();
    }

    /** A turn with a piece missing would say something else, so it fails whole. */
    private Result with(End end, long startedNanos) {
        Result next = new Result(end, startedNanos);
        if (soFar.end().hasFailure() || end.hasFailure()) {
            return next.failed((soFar.end().hasFailure() ? soFar.end() : end).getFailure());
        }
        return new Result(
                end.toBuilder()
                        .clearTranscripts()
                        .addTranscripts(Transcripts.joined(soFar.transcript(), next.transcript()))
                        .build(),
                startedNanos);
    }
}
