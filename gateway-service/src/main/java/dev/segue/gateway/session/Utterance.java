package dev.segue.gateway.session;

import dev.segue.gateway.floor.Remarks;
import dev.segue.gateway.sound.Reel;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.Recording;
import dev.segue.v1.Transcript;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One turn while it is spoken: the item that it will become, and its audio on the way to words. */
final class Utterance {
    private static final Pattern ENGLISH_OR_UNKNOWN = Pattern.compile("(?i)(?:en(?:[-_].*)?)?");

    private final String itemId = Ids.item();
    private final long start;
    private final Reel reel;
    private final Function<Recording, GenerateRequest> transcription;
    private final String usualLanguage;
    private final Events events;
    private final @Nullable Dictation dictation;
    private long settled;
    private OptionalLong guessed = OptionalLong.empty();
    private String captioned = "";
    private String likely = "";
    private @Nullable String expected;
    private boolean answered;
    private boolean over;

    Utterance(
            long start,
            Reel reel,
            Function<Recording, GenerateRequest> transcription,
            String usualLanguage,
            SessionRequests requests,
            Events events,
            Alarms alarms) {
        this.start = start;
        this.settled = start;
        this.reel = reel;
        this.transcription = transcription;
        this.usualLanguage = usualLanguage;
        this.events = events;
        // A filter has to see a whole turn before anyone else sees a part.
        dictation = requests.transcribes()
                ? new Dictation(
                        requests, alarms, usualLanguage, requests.pipeline().screens() ? _ -> {} : this::caption)
                : null;
    }

    String itemId() {
        return itemId;
    }

    long start() {
        return start;
    }

    /** The words that will not change, which the client has been sent. */
    String captioned() {
        return captioned;
    }

    /** The words with which it is likely to begin, which may yet change. */
    String opening() {
        return likely.length() > captioned.length() ? likely : captioned;
    }

    void beginsWith(String words) {
        likely = words;
    }

    /** All its words, if it is thought to be about to end. */
    Optional<String> expected() {
        return Optional.ofNullable(expected);
    }

    void expect(@Nullable String words) {
        expected = words;
    }

    boolean isGuessing() {
        return guessed.isPresent();
    }

    boolean isHeardOut() {
        return isGuessing() && answered;
    }

    /** Empty if the thinker is to have the audio itself. */
    Optional<Dictation> dictation() {
        return Optional.ofNullable(dictation);
    }

    /** Tells {@code onWords} of all the words up to that place, or that they cannot be had. */
    void guess(long place, Consumer<Optional<Transcript>> onWords) {
        guessed = OptionalLong.of(place);
        answered = false;
        ask(upTo(place), TurnOptions.STREAMED, words -> {
            answered = true;
            onWords.accept(words);
        });
    }

    /** As {@link #guess}, but in the middle of speech, so that the result is never kept. */
    void skim(long place, Consumer<Optional<Transcript>> onWords) {
        guessed = OptionalLong.empty();
        ask(upTo(place), TurnOptions.STREAMED, onWords);
    }

    /** As {@link #skim}, but in haste. */
    void peek(long place, Consumer<Optional<Transcript>> onWords) {
        guessed = OptionalLong.empty();
        GenerateRequest.Builder request = upTo(place).toBuilder();
        String given = request.getTranscribe().getLanguage();
        if (ENGLISH_OR_UNKNOWN.matcher(given.isEmpty() ? usualLanguage : given).matches()) {
            request.getTranscribeBuilder().setPrompt(Remarks.PRIMER);
        }
        ask(request.build(), TurnOptions.GLANCING, onWords);
    }

    void dropGuess() {
        guessed = OptionalLong.empty();
        dictation().ifPresent(Dictation::dropGuess);
    }

    void keepGuess() {
        settled = guessed.orElse(settled);
        guessed = OptionalLong.empty();
        dictation().ifPresent(Dictation::keepGuess);
    }

    void settle(long place) {
        guessed = OptionalLong.empty();
        dictation().ifPresent(words -> words.add(upTo(place)));
        settled = place;
    }

    /** Ends it there. A guess that holds every word stands for the rest. */
    void end(long speechEnd, long place) {
        over = true;
        if (guessed.orElse(-1) >= speechEnd) {
            keepGuess();
        } else if (place > settled) {
            settle(place);
        }
    }

    private GenerateRequest upTo(long place) {
        return transcription.apply(reel.recording(settled, place));
    }

    private void ask(GenerateRequest request, TurnOptions kind, Consumer<Optional<Transcript>> onWords) {
        dictation()
                .ifPresentOrElse(words -> words.guess(request, kind, onWords), () -> onWords.accept(Optional.empty()));
    }

    private void caption(String words) {
        if (!over && words.length() > captioned.length()) {
            events.caption(itemId, 0, words.substring(captioned.length()));
            captioned = words;
        }
    }
}
