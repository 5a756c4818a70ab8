package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.deployment.backend.FilterPlan;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.routing.ReplicaWish;
import dev.segue.v1.StageTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A request's lanes, in the order of a turn. */
final class Lanes implements AutoCloseable {
    private final List<Lane> all = new ArrayList<>();

    /** Takes a place in every stage that the request needs, or takes none and refuses. */
    Lanes(ValidRequest request, boolean mayQueue, Scope scope, Pace pace) {
        try {
            for (StagePlan stage : request.stages()) {
                StageRole role = stage.role();
                ReplicaWish wish = new ReplicaWish(
                        request.key(),
                        Affinity.of(role, request),
                        mayQueue,
                        Set.of(),
                        Suitability.of(role, request, this));
                all.add(new Lane(request.pipeline().pool(stage), wish, scope, pace));
            }
            // The thinker was chosen to go with it.
            find(StageRole.VISION).ifPresent(Lane::keepModel);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    Optional<Lane> find(StageRole role) {
        return all.stream().filter(lane -> lane.stage().role() == role).findFirst();
    }

    List<Lane> filters(FilterPlan.Point at) {
        return all.stream()
                .filter(lane ->
                        lane.stage().backend().filter().map(FilterPlan::at).equals(Optional.of(at)))
                .toList();
    }

    /** Stops the stages that lead up to this one, whose work is no longer wanted. The caller still gets its captions. */
    void dismissBefore(Lane lane) {
        all.subList(0, all.indexOf(lane)).stream()
                .filter(earlier -> earlier.stage().role() != StageRole.TRANSCRIBER)
                .forEach(Lane::dismiss);
    }

    int lastStageId() {
        return all.getLast().stage().stageId();
    }

    /** By stage id, for the stages that were called. */
    List<StageTime> times() {
        return all.stream()
                .flatMap(lane -> lane.time().stream())
                .sorted(Comparator.comparingInt(StageTime::getStageId))
                .toList();
    }

    @Override
    public void close() {
        all.forEach(Lane::close);
    }
}
