package dev.segue.gateway.turn;

import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.routing.FilterCall;
import dev.segue.gateway.routing.Place;
import dev.segue.gateway.routing.Place.Outcome;
import dev.segue.gateway.routing.ReplicaCall;
import dev.segue.gateway.routing.ReplicaLost;
import dev.segue.gateway.routing.ReplicaWish;
import dev.segue.gateway.routing.StageCall;
import dev.segue.gateway.routing.StagePool;
import dev.segue.gateway.routing.Stopped;
import dev.segue.proto.Durations;
import dev.segue.proto.SegueException;
import dev.segue.proto.StageMethod;
import dev.segue.v1.Abilities;
import dev.segue.v1.CallEnd;
import dev.segue.v1.CallOpen;
import dev.segue.v1.StageTime;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A request's way through one stage: its place there, the calls that it makes, and its moves to another replica when
 * one is lost. One thread uses a lane.
 */
final class Lane implements AutoCloseable {
    /** Whether the work done so far lets another replica take over from one with these abilities. */
    interface Movable extends Predicate<Abilities> {}

    private final StagePool pool;

    private final Scope scope;
    private final Pace pace;
    private final StageTime.Builder time = StageTime.newBuilder();
    private ReplicaWish wish;
    private volatile Place place;
    private boolean keepsModel;
    private boolean called;

    /** Takes a place, or refuses at once. */
    Lane(StagePool pool, ReplicaWish wish, Scope request, Pace pace) {
        this.pool = pool;
        this.wish = wish;
        this.scope = request.branch();
        this.pace = pace;
        this.place = pool.take(wish);
        time.setStageId(stage().stageId()).setRole(stage().role().label());
    }

    StagePlan stage() {
        return pool.plan();
    }

    /** Stops with the request, or when the lane is dismissed. */
    Scope scope() {
        return scope;
    }

    /** Runs the stage's part, which ends quietly if the lane is dismissed. */
    void run(Runnable part) {
        try {
            part.run();
        } catch (Stopped e) {
            if (!scope.isStopped()) {
                throw e;
            }
            close();
        }
    }

    /** Aborts the stage's part, and lets the rest of the request go on. Any thread may call it. */
    void dismiss() {
        scope.stop(new Scope.Cause.Aborted());
    }

    /** Counts the request against its replica's circuit breaker. Any thread may call it. */
    void blame() {
        place.release(Outcome.FAILED);
    }

    Abilities abilities() {
        return place.abilities();
    }

    /** From now on the request moves only to replicas of the model that it has. Its first output brings that about too. */
    void keepModel() {
        if (!keepsModel) {
            keepsModel = true;
            String model = abilities().getModelFingerprint();
            wish = wish.only(other -> other.getModelFingerprint().equals(model));
        }
    }

    /**
     * Runs {@code work} on a new call, and again on another replica for as long as replicas refuse it or are lost.
     * However this ends, the stage has let go of the call.
     */
    <I, O> void call(StageMethod<I, O> method, Consumer<StageCall<I, O>> work, Movable movable) {
        serve(
                () -> {
                    CallOpen.Builder open = CallOpen.newBuilder()
                            .setCallId(RequestIds.fresh(""))
                            .setMoved(time.getFailovers() > 0)
                            .setCacheScope(wish.key());
                    pace.firstCredit().ifPresent(open::setCredit);
                    attempt(() -> place.open(method, open.build()), call -> {
                        try (Scope.Hook _ = pace.govern(stage().role(), place, call)) {
                            work.accept(call);
                        }
                    });
                },
                movable);
    }

    /** As {@link #call}, for a filter. */
    void consult(Consumer<FilterCall> work) {
        serve(() -> attempt(() -> place.openFilter(), work), _ -> true);
    }

    private void serve(Runnable attempt, Movable movable) {
        try {
            tryUntilServed(attempt, movable);
        } catch (SegueException e) {
            throw e.in(stage().role().label());
        }
    }

    private void tryUntilServed(Runnable attempt, Movable movable) {
        Set<String> full = new HashSet<>();
        while (true) {
            try {
                attempt.run();
                return;
            } catch (ReplicaLost e) {
                move(
                        SegueException.unavailable("The %s was lost, because %s."
                                .formatted(stage().role().label(), e.getMessage())),
                        movable);
            } catch (SegueException e) {
                switch (e.code()) {
                    case FAILURE_CODE_FULL -> {
                        full.add(place.address());
                        stepAside(e, wish.avoiding(full), movable);
                    }
                    case FAILURE_CODE_UNAVAILABLE -> move(e, movable);
                    case FAILURE_CODE_INTERNAL -> {
                        place.release(Outcome.FAILED);
                        throw e;
                    }
                    default -> throw e;
                }
            }
        }
    }

    /** Gives the place up early, because the stage's part is done. */
    void done() {
        place.release(Outcome.SERVED);
    }

    Optional<StageTime> time() {
        return called ? Optional.of(time.build()) : Optional.empty();
    }

    @Override
    public void close() {
        place.release(Outcome.NEUTRAL);
    }

    private <C extends ReplicaCall<?, ?>> void attempt(Supplier<C> opener, Consumer<C> work) {
        if (scope.isStopped()) {
            throw new Stopped();
        }
        if (!called) {
            called = true;
            time.setStartS(pace.elapsedS());
        }
        C call = opener.get();
        try (call;
                Scope.Hook _ = scope.onStop(call::abort)) {
            work.accept(call);
        } finally {
            if (call.hasAnswered()) {
                keepModel();
            }
            call.end().ifPresent(this::account);
            time.setEndS(pace.elapsedS());
        }
    }

    /** A new request that finds every replica full is refused. One that was under way waits for room. */
    private void stepAside(SegueException full, ReplicaWish elsewhere, Movable movable) {
        place.release(Outcome.NEUTRAL);
        if (!movable.test(place.abilities())) {
            throw full;
        }
        Optional<Place> other = pool.tryTake(elsewhere);
        if (other.isEmpty() && time.getFailovers() == 0) {
            throw full;
        }
        place = other.orElseGet(() -> {
            pool.pause();
            return awaitPlace();
        });
    }

    private void move(SegueException why, Movable movable) {
        place.release(Outcome.FAILED);
        if (!movable.test(place.abilities())) {
            throw why;
        }
        if (!scope.tryMove()) {
            throw SegueException.unavailable(
                    why.getMessage() + " The request had moved " + Scope.MAX_MOVES + " times already.");
        }
        time.setFailovers(time.getFailovers() + 1);
        place = pool.tryTake(wish.avoiding(Set.of(place.address()))).orElseGet(this::awaitPlace);
    }

    private Place awaitPlace() {
        try (Scope.Hook _ = scope.onStop(pool::wake)) {
            return pool.await(wish, scope::isStopped);
        }
    }

    private void account(CallEnd end) {
        time.setQueueS(time.getQueueS() + Durations.toNanos(end.getQueueTime()) / 1e9);
        time.setComputeS(time.getComputeS() + Durations.toNanos(end.getComputeTime()) / 1e9);
    }
}
