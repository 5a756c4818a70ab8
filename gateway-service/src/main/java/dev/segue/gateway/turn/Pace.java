package dev.segue.gateway.turn;

import dev.segue.deployment.StageRole;
import dev.segue.gateway.pacing.Allowance;
import dev.segue.gateway.pacing.Maker;
import dev.segue.gateway.pacing.Pacer;
import dev.segue.gateway.pacing.Playback;
import dev.segue.gateway.pacing.Playhead;
import dev.segue.gateway.routing.Place;
import dev.segue.gateway.routing.StageCall;
import dev.segue.gateway.time.NanoClock;
import dev.segue.proto.Durations;
import dev.segue.v1.Credit;
import java.util.Optional;

/** One request's time: how long it has run, and its playhead's allowances as credits on its stage calls. */
record Pace(NanoClock clock, long arrivalNanos, Playback playback, Playhead playhead, Pacer pacer) {
    double elapsedS() {
        return (clock.nanos() - arrivalNanos) / 1e9;
    }

    /** Work that nobody waits for says so from its first message. All other work starts out due now. */
    Optional<Credit> firstCredit() {
        return playback == Playback.BACKGROUND
                ? Optional.of(Credit.newBuilder()
                        .setDueIn(Durations.ofNanos(playhead.lead().toNanos()))
                        .build())
                : Optional.empty();
    }

    /** Keeps a thinker's or a talker's credit up to date until the hook is closed. Other stages are never held back. */
    Scope.Hook govern(StageRole role, Place place, StageCall<?, ?> call) {
        return switch (role) {
            case THINKER -> govern(Maker.THINKER, place, call);
            case TALKER -> govern(Maker.TALKER, place, call);
            case TRANSCRIBER, VISION, FILTER -> () -> {};
        };
    }

    private Scope.Hook govern(Maker maker, Place place, StageCall<?, ?> call) {
        Pacer.Room room =
                new Pacer.Room(place.capacity().getSlots(), place.capacity().getUnpacedCalls());
        return pacer.follow(playhead, maker, place.address(), room, allowance -> call.credit(credit(allowance)))::close;
    }

    private Credit credit(Allowance allowance) {
        Credit.Builder credit = Credit.newBuilder().setDueIn(Durations.ofNanos(allowance.dueNanos() - clock.nanos()));
        if (allowance.withheld() || allowance.firstOnly()) {
            credit.setLimit(allowance.withheld() ? 0 : 1);
        }
        return credit.build();
    }
}
