package dev.segue.gateway.session;

import dev.segue.gateway.time.NanoClock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What a session is to do at a later time. They are set and rung on the session's thread. */
final class Alarms {
    private record Alarm(long dueNanos, Runnable task) {}

    private final Map<Object, Alarm> byName = new ConcurrentHashMap<>();
    private final NanoClock clock;

    Alarms(NanoClock clock) {
        this.clock = clock;
    }

    long nanos() {
        return clock.nanos();
    }

    /** Replaces any of the same name. Even one without a delay waits for the next tick. */
    void set(Object name, Duration delay, Runnable task) {
        byName.put(name, new Alarm(clock.nanos() + delay.toNanos(), task));
    }

    void clear(Object name) {
        byName.remove(name);
    }

    /** Any thread may ask. */
    boolean anyDue() {
        return byName.values().stream().anyMatch(this::isDue);
    }

    void ring() {
        Map.copyOf(byName).forEach((name, alarm) -> {
            if (isDue(alarm) && byName.remove(name, alarm)) {
                alarm.task().run();
            }
        });
    }

    private boolean isDue(Alarm alarm) {
        return clock.nanos() - alarm.dueNanos() >= 0;
    }
}
