package dev.segue.gateway.turn;

import dev.segue.gateway.routing.Stopped;
import dev.segue.proto.SegueException;
import dev.segue.v1.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Owns one request's threads, and the one reason for which they all stop. The first reason given stands. */
final class Scope {
    /** Why a request stopped short. */
    sealed interface Cause {
        record Aborted() implements Cause {}

        record Failed(Failure failure) implements Cause {}
    }

    /** Undoes a registration. */
    interface Hook extends AutoCloseable {
        @Override
        void close();
    }

    /** So that one bad input cannot take down a fleet. */
    static final int MAX_MOVES = 2;

    private static final Logger log = LoggerFactory.getLogger(Scope.class);

    private final AtomicInteger moves;
    private final List<Runnable> stopHooks = new ArrayList<>();
    private final List<CompletableFuture<Void>> forks = new ArrayList<>();
    private volatile @Nullable Cause cause;
    private boolean sealed;

    Scope() {
        this(new AtomicInteger());
    }

    private Scope(AtomicInteger moves) {
        this.moves = moves;
    }

    /** A part of the request that stops with it, and may be stopped by itself. */
    Scope branch() {
        Scope branch = new Scope(moves);
        var _ = onStop(() -> branch.stop(new Cause.Aborted()));
        return branch;
    }

    /** Runs a step here. If it fails, the whole request stops. */
    void run(Runnable step) {
        try {
            if (!isStopped()) {
                step.run();
            }
        } catch (Stopped e) {
            stop(new Cause.Aborted());
        } catch (SegueException e) {
            stop(new Cause.Failed(e.failure()));
        } catch (RuntimeException | Error e) {
            log.error("A request failed in the gateway", e);
            stop(new Cause.Failed(SegueException.internal(
                            "The gateway failed with " + e.getClass().getSimpleName() + ". See its log.", e)
                    .failure()));
        }
    }

    /** Runs a step beside the others. Only the thread that will {@link #join} may fork. */
    void fork(Runnable step) {
        forks.add(CompletableFuture.runAsync(() -> run(step), Thread::startVirtualThread));
    }

    /** Waits for every step, and gives the reason if they were stopped. After this, nothing can stop the request. */
    Optional<Cause> join() {
        forks.forEach(CompletableFuture::join);
        synchronized (this) {
            sealed = true;
            return Optional.ofNullable(cause);
        }
    }

    /** Returns whether this is the reason that stands. */
    boolean stop(Cause why) {
        List<Runnable> hooks;
        synchronized (this) {
            if (sealed || cause != null) {
                return false;
            }
            cause = why;
            hooks = List.copyOf(stopHooks);
        }
        hooks.forEach(Runnable::run);
        return true;
    }

    boolean isStopped() {
        return cause != null;
    }

    /** Runs {@code hook} when the request stops, or now if it has. */
    Hook onStop(Runnable hook) {
        synchronized (this) {
            if (cause == null) {
                stopHooks.add(hook);
                return () -> forget(hook);
            }
        }
        hook.run();
        return () -> {};
    }

    /** Counts a move to another replica, if the request has one left. */
    boolean tryMove() {
        return moves.incrementAndGet() <= MAX_MOVES;
    }

    private synchronized void forget(Runnable hook) {
        stopHooks.remove(hook);
    }
}
