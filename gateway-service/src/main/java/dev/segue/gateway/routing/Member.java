package dev.segue.gateway.routing;

import dev.segue.v1.Capacity;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A replica as its pool routes to it: the places taken on it and its circuit breaker. The pool's lock guards it. */
final class Member {
    /** Heartbeats find dead replicas. This is for one that lives but fails its calls, and is kept out only briefly. */
    private static final CircuitBreakerConfig BREAKER = CircuitBreakerConfig.custom()
            .slidingWindowSize(10)
            .minimumNumberOfCalls(5)
            .failureRateThreshold(50)
            .waitDurationInOpenState(Duration.ofSeconds(2))
            .permittedNumberOfCallsInHalfOpenState(2)
            .build();

    private final Replica replica;
    private final CircuitBreaker breaker;
    private int places;
    private long lastTurn;

    Member(Replica replica) {
        this.replica = replica;
        this.breaker = CircuitBreaker.of(replica.address(), BREAKER);
    }

    Replica replica() {
        return replica;
    }

    int load() {
        return places + replica.foreignCalls();
    }

    /** When it was last chosen, so that equally loaded replicas take turns. */
    long lastTurn() {
        return lastTurn;
    }

    int slots() {
        return replica.report().getCapacity().getSlots();
    }

    boolean hasFreeSlot() {
        return load() < slots();
    }

    /** Goes by this gateway's own count, which is exact. If others have filled the replica, it says so itself. */
    int freePlaces() {
        Capacity capacity = replica.report().getCapacity();
        return Math.max(0, capacity.getSlots() + capacity.getQueueLength() - places);
    }

    boolean isBroken() {
        return breaker.getState() == CircuitBreaker.State.OPEN;
    }

    boolean tryTake(long turn) {
        if (!breaker.tryAcquirePermission()) {
            return false;
        }
        places++;
        lastTurn = turn;
        return true;
    }

    void release(Place.Outcome outcome) {
        places--;
        switch (outcome) {
            case SERVED -> breaker.onSuccess(0, TimeUnit.NANOSECONDS);
            case FAILED -> breaker.onError(0, TimeUnit.NANOSECONDS, new ReplicaLost("a call failed"));
            case NEUTRAL -> breaker.releasePermission();
        }
    }
}
