package dev.segue.kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WatchdogTest {
    private static final Duration LONGEST = Duration.ofSeconds(60);

    private final AtomicLong cpuNanos = new AtomicLong();

    @Test
    void aThreadThatIsIdleOrFinishesItsJobsIsLeftAlone() {
        Watchdog dog = new Watchdog(Thread.currentThread(), LONGEST, cpuNanos::get);

        assertThat(looks(dog, 1000)).isEmpty();
        for (int job = 0; job < 100; job++) {
            dog.run(() -> assertThat(looks(dog, Watchdog.BLOCKED_LOOKS)).isEmpty());
        }
    }

    @Test
    void aJobThatIsBlockedIsFoundSoon() {
        Watchdog dog = new Watchdog(Thread.currentThread(), LONGEST, cpuNanos::get);

        dog.run(() -> assertThat(looks(dog, Watchdog.BLOCKED_LOOKS + 2)).contains("has been blocked for 15 s"));
    }

    @Test
    void aJobIsNotBlamedWhileItWaitsItsTurn() {
        Watchdog dog = new Watchdog(Thread.currentThread(), LONGEST, cpuNanos::get);

        dog.run(() -> {
            Watchdog.excused(() -> assertThat(looks(dog, 1000)).isEmpty());
            assertThat(looks(dog, Watchdog.BLOCKED_LOOKS + 2)).contains("has been blocked for 15 s");
        });
    }

    @Test
    void aJobThatSpinsIsFoundAtItsLimit() {
        Watchdog dog = new Watchdog(Thread.currentThread(), LONGEST, cpuNanos::incrementAndGet);

        dog.run(() -> {
            assertThat(looks(dog, 60)).isEmpty();
            assertThat(dog.look()).contains("has spent 60 s on one job");
        });
    }

    @Test
    void aThreadThatHasEndedIsFound() throws InterruptedException {
        Thread thread = Thread.ofPlatform().start(() -> {});
        thread.join();

        assertThat(new Watchdog(thread, LONGEST).look()).contains("has died");
    }

    private static Optional<String> looks(Watchdog dog, int count) {
        return Stream.generate(dog::look).limit(count).flatMap(Optional::stream).findFirst();
    }
}
