package dev.segue.gateway.pacing;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PacerTest {
    private long nowNanos;
    private static final int SLOTS = 8;

    private final Pacer pacer = new Pacer(() -> nowNanos);

    private final class Listener {
        final Playhead playhead;
        final List<Pacer.Seat> seats;
        Allowance thinker;
        Allowance talker;

        Listener(Playback playback, boolean spoken, int leadS) {
            this(playback, spoken, leadS, "thinker", 1);
        }

        Listener(Playback playback, boolean spoken, int leadS, String thinkerReplica, int unpaced) {
            playhead = new Playhead(() -> nowNanos, playback, spoken);
            seats = List.of(
                    pacer.follow(
                            playhead,
                            Maker.THINKER,
                            thinkerReplica,
                            new Pacer.Room(SLOTS, unpaced),
                            allowance -> thinker = allowance),
                    pacer.follow(
                            playhead,
                            Maker.TALKER,
                            "talker",
                            new Pacer.Room(2 * SLOTS, 1),
                            allowance -> talker = allowance));
            playhead.voiced(ofSeconds(leadS));
        }
    }

    private Listener live(int leadS) {
        return new Listener(Playback.LIVE, true, leadS);
    }

    private void pass(Duration time) {
        nowNanos += time.toNanos();
        pacer.repace();
    }

    @Test
    void nothingIsThrottledWhileNobodyIsUrgent() {
        Listener far = live(60);
        live(2);

        assertThat(far.talker)
                .isEqualTo(new Allowance(false, false, ofSeconds(60).toNanos()));
    }

    @Test
    void aLongLeadYieldsToANewcomerUntilTheNewcomerIsSafe() {
        Listener ahead = live(10);
        Listener close = live(3);

        Listener newcomer = live(0);
        assertThat(ahead.talker.withheld()).isTrue();
        assertThat(ahead.thinker.withheld()).isTrue();
        assertThat(close.talker.withheld()).isFalse();

        newcomer.playhead.voiced(ofSeconds(1));
        assertThat(ahead.talker.withheld()).isFalse();
    }

    @Test
    void creditComesBackAsTheLeadIsPlayed() {
        Listener ahead = live(5);
        live(0);

        pass(ofMillis(1999));
        assertThat(ahead.talker.withheld()).isTrue();
        pass(ofMillis(1));
        assertThat(ahead.talker.withheld()).isFalse();
    }

    @Test
    void unvoicedPhrasesAreLeadForTheThinkerAlone() {
        Listener listener = live(2);
        live(0);

        listener.playhead.unvoiced(ofSeconds(5));

        assertThat(listener.thinker)
                .isEqualTo(new Allowance(true, false, ofSeconds(7).toNanos()));
        assertThat(listener.talker.withheld()).isFalse();
    }

    @Test
    void aReplyWithoutSpeechIsPausedForAtMostASecond() {
        Listener reader = new Listener(Playback.LIVE, false, 0);
        reader.playhead.wrote(500);
        live(0);
        assertThat(reader.thinker.withheld()).isTrue();

        pass(ofSeconds(1));

        assertThat(reader.thinker.withheld()).isFalse();
    }

    @Test
    void onlyAListenerWhoIsListeningHoldsOthersBack() {
        Listener ahead = live(10);
        new Listener(Playback.LATER, true, 0);
        new Listener(Playback.LIVE, false, 0);
        Listener stalled = live(0);
        stalled.playhead.readerBehind(true);
        live(0).seats.forEach(Pacer.Seat::close);
        live(0).playhead.calling();

        assertThat(ahead.talker.withheld()).isFalse();
        assertThat(stalled.talker.withheld()).isTrue();
    }

    @Test
    void aTentativeReplyGetsAsFarAsItsFirstSound() {
        Listener guess = live(0);
        guess.playhead.tentative(true);
        guess.playhead.wrote(3);
        assertThat(guess.thinker).isEqualTo(new Allowance(false, false, 0));

        guess.playhead.unvoiced(ofSeconds(1));
        assertThat(guess.thinker.withheld()).isTrue();
        assertThat(guess.talker).isEqualTo(new Allowance(false, true, 0));

        guess.playhead.voiced(ofMillis(200));
        assertThat(guess.talker.withheld()).isTrue();

        guess.playhead.tentative(false);
        assertThat(List.of(guess.thinker, guess.talker)).noneMatch(each -> each.withheld() || each.firstOnly());
    }

    @Test
    void orItsFirstTokenIfItIsNotSpoken() {
        Listener guess = new Listener(Playback.LIVE, false, 0);
        guess.playhead.tentative(true);
        assertThat(guess.thinker.withheld()).isFalse();

        guess.playhead.wrote(1);

        assertThat(guess.thinker.withheld()).isTrue();
    }

    @Test
    void aNewcomerHoldsBackOnlyThoseOnItsOwnReplica() {
        Listener elsewhere = new Listener(Playback.LIVE, true, 10, "another thinker", 1);
        live(0);

        assertThat(elsewhere.thinker.withheld()).isFalse();
        assertThat(elsewhere.talker.withheld()).isTrue();
    }

    @Test
    void aReplicaThatBatchesWellHoldsBackOnlyTheLongestLeads() {
        List<Listener> listeners = Stream.of(30, 10, 20, 0)
                .map(leadS -> new Listener(Playback.LIVE, true, leadS, "gpu", 4))
                .toList();

        assertThat(listeners).extracting(each -> each.thinker.withheld()).containsExactly(true, false, false, false);
    }

    @Test
    void nobodyIsHeldBackInASlotThatANewcomerWaitsFor() {
        List<Listener> ahead = Stream.generate(() -> live(10)).limit(SLOTS - 1).toList();
        live(0);
        assertThat(ahead).allMatch(each -> each.thinker.withheld());

        live(0);

        assertThat(ahead).noneMatch(each -> each.thinker.withheld());
    }

    @Test
    void aStallPushesThePlayheadBack() {
        Listener listener = live(1);
        pass(ofSeconds(3));

        assertThat(listener.playhead.voiced(ofSeconds(1))).isEqualTo(ofSeconds(2));
        assertThat(listener.playhead.lead()).isEqualTo(ofSeconds(1));
    }
}
