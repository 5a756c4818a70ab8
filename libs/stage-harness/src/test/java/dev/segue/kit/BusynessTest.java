package dev.segue.kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class BusynessTest {
    /** The system's clock may be negative, so this one passes zero. */
    private final AtomicLong nanos = new AtomicLong(-Duration.ofSeconds(20).toNanos());

    private final Busyness busyness = new Busyness(4, nanos::get);
    private final Thread first = Thread.ofPlatform().unstarted(() -> {});
    private final Thread second = Thread.ofPlatform().unstarted(() -> {});

    @Test
    void aReplicaThatKeepsPaceIsBusyThoughNobodyQueues() {
        busyness.calls(3);
        pass(15_000);
        assertThat(busyness.share()).isEqualTo(0.375);
        pass(3_600_000);
        assertThat(busyness.share()).isEqualTo(0.75);
    }

    @Test
    void callsThatQueueTakeItOverOne() {
        busyness.calls(6);
        pass(30_500);
        assertThat(busyness.share()).isEqualTo(1.5);
    }

    @Test
    void theBusiestThreadCountsIfItIsFullerThanTheSlots() {
        busyness.calls(1);
        for (int job = 0; job < 20; job++) {
            pass(2500);
            busyness.computed(first, Duration.ofSeconds(2).toNanos());
            busyness.computed(second, Duration.ofSeconds(1).toNanos());
        }
        assertThat(busyness.share()).isEqualTo(0.8);
    }

    @Test
    void aJobCountsOnlyAsFarAsItFallsInTheWindow() {
        pass(100_000);
        busyness.computed(first, Duration.ofSeconds(100).toNanos());
        assertThat(busyness.share()).isEqualTo(1);
        pass(15_000);
        assertThat(busyness.share()).isEqualTo(0.5);
        pass(15_000);
        assertThat(busyness.share()).isZero();
    }

    @Test
    void aReplicaReportsItsCallsAndItsJobs() {
        try (ComputeQueue compute = new ComputeQueue("test");
                var waiting = ScriptedStage.serve(1, 0, Call::next);
                var computing = ScriptedStage.serve(
                        Integer.MAX_VALUE, 0, call -> compute.run(call, () -> new byte[1 << 20].clone()))) {
            assertThat(waiting.describe().getStatus().getBusy()).isZero();

            waiting.open().endInput().rest();
            computing.open().rest();

            assertThat(waiting.describe().getStatus().getBusy()).isPositive();
            var status = computing.describe().getStatus();
            double windowS = RecentTime.WINDOW.toSeconds();
            assertThat(status.getTotalsOrThrow("compute_seconds") / status.getBusy())
                    .isBetween(windowS - 0.001, windowS + 1);
        }
    }

    private void pass(long millis) {
        nanos.addAndGet(Duration.ofMillis(millis).toNanos());
    }
}
