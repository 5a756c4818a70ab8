package dev.segue.gateway;

import dev.segue.gateway.session.Sessions;
import dev.segue.gateway.turn.Switchboard;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Empties a gateway without losing a request. A load balancer sends it no new connections, but clients keep those that
 * they have. So for half the time it serves on, and has each client go elsewhere at a moment that suits it. In the other
 * half it takes nothing new.
 */
record Drain(Switchboard switchboard, Sessions sessions, Duration timeout) {
    /** Returns as soon as nothing is left. {@code askClientsToReconnect} must leave running calls alone. */
    void run(Runnable askClientsToReconnect) {
        long startNanos = System.nanoTime();
        switchboard.turnUnready();
        askClientsToReconnect.run();
        CompletableFuture.allOf(sessions.endBetweenTurns(), switchboard.liveRequestsEnded())
                .completeOnTimeout(null, timeout.toNanos() / 2, TimeUnit.NANOSECONDS)
                .join();

        sessions.drain();
        switchboard.drain(timeout.minusNanos(System.nanoTime() - startNanos));
        sessions.awaitDrained();
    }
}
