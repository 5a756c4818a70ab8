package dev.segue.gateway.turn;

import com.google.common.base.Suppliers;
import dev.segue.gateway.pacing.Playhead;
import dev.segue.phrasing.Diction;
import dev.segue.phrasing.Phraser;
import dev.segue.phrasing.Word;
import dev.segue.v1.Phrase;
import dev.segue.v1.SpokenWord;
import dev.segue.v1.Voice;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** What the talker is to say: the reply's text, cut into phrases as it is written. One thread writes it. */
final class Script {
    /**
     * A phrase for the talker, and its words as they were written, not yet timed.
     *
     * @param estimate how long it is likely to take to say
     */
    record Line(Phrase phrase, List<SpokenWord> written, Duration estimate) {}

    /** A voice at speed 1 says about fifteen characters a second. */
    private static final double NANOS_PER_CHAR = 1e9 / 15;

    private final Supplier<Phraser> phraser;
    private final float speed;
    private final Playhead playhead;
    private final Feed<Line> lines = new Feed<>(1);
    private final StringBuilder text = new StringBuilder();
    private final AtomicLong unvoicedNanos = new AtomicLong();
    private int countedChars;
    private int countedCodePoints;

    Script(Voice voice, Supplier<Diction> diction, Playhead playhead) {
        this.phraser = Suppliers.memoize(() -> new Phraser(diction.get()))::get;
        this.speed = voice.getSpeed();
        this.playhead = playhead;
    }

    Feed<Line> lines() {
        return lines;
    }

    void write(String delta) {
        text.append(delta);
        phraser.get().accept(delta).forEach(this::add);
    }

    /** For text that has been cut already. One script takes these or deltas, not both. */
    void write(Piece.Passage passage) {
        int start = text.length();
        text.append(passage.text());
        passage.phrases().forEach(phrase -> add(phrase.shifted(start)));
    }

    void end() {
        phraser.get().finish().forEach(this::add);
        lines.end();
    }

    /** How long the lines that the talker has not finished are likely to take. */
    Duration unvoiced() {
        return Duration.ofNanos(unvoicedNanos.get());
    }

    /** The talker's thread calls this as it finishes each line. */
    void voiced(Line line) {
        changeUnvoiced(-line.estimate().toNanos());
    }

    private void add(dev.segue.phrasing.Phrase cut) {
        List<String> spoken = cut.words().stream().map(Word::spoken).toList();
        long chars = spoken.stream().mapToLong(word -> word.length() + 1L).sum();
        Duration estimate = Duration.ofNanos((long) ((double) chars * NANOS_PER_CHAR / speed));
        Phrase phrase = Phrase.newBuilder()
                .setIndex(lines.size())
                .addAllWords(spoken)
                .addAllPreceding(cut.preceding())
                .addAllFollowing(cut.following())
                .build();
        changeUnvoiced(estimate.toNanos());
        lines.add(new Line(phrase, cut.words().stream().map(this::asWritten).toList(), estimate));
    }

    private synchronized void changeUnvoiced(long nanos) {
        playhead.unvoiced(Duration.ofNanos(unvoicedNanos.addAndGet(nanos)));
    }

    private SpokenWord asWritten(Word word) {
        return SpokenWord.newBuilder()
                .setText(text.substring(word.start(), word.end()))
                .setTextStart(codePointsBefore(word.start()))
                .setTextEnd(codePointsBefore(word.end()))
                .build();
    }

    /** Counts on from the last answer, so that a long text is counted once. */
    private int codePointsBefore(int charIndex) {
        countedCodePoints += charIndex >= countedChars
                ? text.codePointCount(countedChars, charIndex)
                : -text.codePointCount(charIndex, countedChars);
        countedChars = charIndex;
        return countedCodePoints;
    }
}
