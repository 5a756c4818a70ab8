package dev.segue.transcriber.backend.whisper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.media.AudioReader;
import dev.segue.media.Pcm16;
import dev.segue.transcriber.Excerpt;
import dev.segue.transcriber.Tape;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class LookaheadTest {
    private static final Hints HINTS = new Hints(Optional.empty(), List.of(), false);
    private static final int WINDOW = 20 * Excerpt.SAMPLE_RATE_HZ;

    private final List<Long> recognised = new CopyOnWriteArrayList<>();
    private final Lookahead windows = new Lookahead(
            (excerpt, _, _) -> {
                recognised.add(excerpt.start());
                return named(excerpt);
            },
            () -> {});
    private final Tape tape = new Tape(
            AudioReader.ofPcm(
                    ByteBuffer.wrap(Pcm16.encode(Fixtures.samples("markers-70s-index-last.m4a"))),
                    Excerpt.SAMPLE_RATE_HZ,
                    Excerpt.SAMPLE_RATE_HZ,
                    100),
            WINDOW);

    @Test
    void laterWindowsAreRecognisedAheadAndOnlyOnce() {
        List<Long> asked = new ArrayList<>();
        List<Integer> guessed = new ArrayList<>();
        while (tape.hasMore()) {
            tape.peek().ifPresent(excerpt -> {
                asked.add(excerpt.start());
                assertThat(windows.recognise(excerpt, HINTS, () -> {
                            List<Excerpt> next = tape.after(excerpt, 2);
                            guessed.add(next.size());
                            return next;
                        }))
                        .isEqualTo(named(excerpt));
                tape.advanceTo(excerpt.end());
            });
        }
        windows.close();

        assertThat(guessed).startsWith(2);
        assertThat(recognised).containsExactlyInAnyOrderElementsOf(asked);
    }

    @Test
    void aWrongGuessIsNotUsed() {
        Excerpt guess = new Excerpt(20, new float[10], true);
        windows.recognise(new Excerpt(0, new float[10], true), HINTS, List::of);
        windows.recognise(new Excerpt(10, new float[10], true), HINTS, () -> List.of(guess));

        assertThat(windows.recognise(guess.first(5), HINTS, List::of)).isEqualTo(named(guess.first(5)));
    }

    private static Hypothesis named(Excerpt excerpt) {
        return new Hypothesis(List.of(), true, excerpt.start() + "-" + excerpt.end(), 0, 0);
    }
}
