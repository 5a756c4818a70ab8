package dev.segue.transcriber.backend.whisper;

import static dev.segue.transcriber.Excerpt.SAMPLE_RATE_HZ;

import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.Tape;
import dev.segue.v1.SegmentFound;
import dev.segue.v1.TranscriptSegment;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One recording's way from excerpts to segments. A window is not told the text of the one before, so that a mistake
 * cannot spread; nothing is random, so the same recording always gives the same segments.
 */
final class Transcription {
    /** People speak at 3 to 6 tokens a second between their pauses. With fewer than this, some were left out. */
    private static final double MIN_TOKENS_PER_POSITION = 2.0 / 50;

    /** The most that a quick speaker's phrase comes to if it is said twice and written once. */
    private static final double HALVED_TOKENS_PER_POSITION = 3.0 / 50;

    /** A looping excerpt with no pause is halved until it is this short, and then keeps the words before the loop. */
    private static final int MIN_HALVED = 6 * SAMPLE_RATE_HZ;

    /** Whisper's last time falls within this of the excerpt's end, unless it stopped before the speech did. */
    private static final int UNACCOUNTED = 3 * SAMPLE_RATE_HZ;

    /** How far Whisper's times stray from the pause that they mark. */
    private static final int TIME_ERROR = SAMPLE_RATE_HZ;

    private final Tape tape;
    private final WhisperVocabulary vocabulary;
    private final BiFunction<Excerpt, Hints, Heard> recogniser;
    private final Consumer<SegmentFound> output;
    private Hints hints;
    private boolean first = true;

    Transcription(
            Tape tape,
            Hints hints,
            WhisperVocabulary vocabulary,
            BiFunction<Excerpt, Hints, Heard> recogniser,
            Consumer<SegmentFound> output) {
        this.tape = tape;
        this.hints = hints;
        this.vocabulary = vocabulary;
        this.recogniser = recogniser;
        this.output = output;
    }

    /** Runs to the end of the tape. {@code peek} calls {@link Tape#peek} on a thread fit for native code. */
    void run(Supplier<Optional<Excerpt>> peek) {
        while (tape.hasMore()) {
            peek.get().ifPresent(excerpt -> tape.advanceTo(transcribe(excerpt)));
        }
    }

    /** Sends the excerpt's segments, or those of a first part of it, and returns the position at which to go on. */
    private long transcribe(Excerpt excerpt) {
        return switch (recogniser.apply(excerpt, hints)) {
            case Heard.TwoLanguages(int position) ->
                transcribe(excerpt.first(position * WhisperModel.SAMPLES_PER_POSITION));
            case Hypothesis hypothesis when hypothesis.invented(excerpt.voiced()) -> excerpt.end();
            case Hypothesis hypothesis -> accept(hypothesis, excerpt);
        };
    }

    /**
     * Whisper cannot count: it writes a repeated phrase once, or for ever. So an excerpt whose text repeats, or is too
     * little for its speech, is cut at its pauses until each piece is plain.
     */
    private long accept(Hypothesis written, Excerpt excerpt) {
        Hypothesis hypothesis = written;
        Utterances utterances = Utterances.of(excerpt);
        List<Integer> text =
                hypothesis.tokens().stream().filter(vocabulary::isText).toList();
        double least = utterances.mayRepeat() ? HALVED_TOKENS_PER_POSITION : MIN_TOKENS_PER_POSITION;
        Optional<Integer> cut = utterances.bestCut();
        if (cut.isPresent()
                && (!hypothesis.complete()
                        || Repetition.surplus(text) > 0
                        || text.size() < least * utterances.sounding())) {
            hints = hints.after(hypothesis.language());
            return transcribe(excerpt.first(cut.get() * WhisperModel.SAMPLES_PER_POSITION));
        }
        if (!hypothesis.complete()) {
            if (excerpt.samples().length > MIN_HALVED) {
                return transcribe(firstHalf(excerpt));
            }
            hypothesis = withoutLoop(hypothesis);
        }
        List<TranscriptSegment> segments = Segments.of(hypothesis, excerpt, vocabulary);
        if (segments.isEmpty()) {
            return excerpt.end();
        }
        hints = hints.after(hypothesis.language());
        for (TranscriptSegment segment : segments) {
            output.accept(SegmentFound.newBuilder()
                    .setSegment(
                            first
                                    ? segment.toBuilder()
                                            .setText(segment.getText().stripLeading())
                                            .build()
                                    : segment)
                    .setLanguage(Hints.isoCode(hypothesis.language()))
                    .build());
            first = false;
        }
        return resumePoint(excerpt, Math.round(segments.getLast().getEndS() * SAMPLE_RATE_HZ));
    }

    /** Whisper now and then stops short, which its times give away. The rest is then heard again. */
    private long resumePoint(Excerpt excerpt, long covered) {
        if (excerpt.end() - covered < UNACCOUNTED) {
            return excerpt.end();
        }
        return tape.quietestBetween(
                Math.max(covered - TIME_ERROR, (excerpt.start() + covered) / 2), covered + TIME_ERROR);
    }

    private Excerpt firstHalf(Excerpt excerpt) {
        int third = excerpt.samples().length / 3;
        long cut = tape.quietestBetween(excerpt.start() + third, excerpt.end() - third);
        return excerpt.first((int) (cut - excerpt.start()));
    }

    private Hypothesis withoutLoop(Hypothesis looping) {
        List<Integer> text =
                looping.tokens().stream().filter(vocabulary::isText).toList();
        return new Hypothesis(
                text.subList(0, text.size() - Repetition.surplus(text)),
                true,
                looping.language(),
                looping.avgLogprob(),
                looping.noSpeechProb(),
                Optional.empty(),
                looping.onsets());
    }
}
