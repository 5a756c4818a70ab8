package dev.segue.gateway.pacing;

import dev.segue.gateway.time.NanoClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The replies that share one replica. While any of their listeners is about to run out, those with a long lead get no
 * credit there, beyond as many as the replica serves at little cost to each other. Otherwise nothing is throttled.
 */
final class Crowd {
    /** Enough to ride out one newcomer's prefill and first phrases. */
    private static final long LONG_LEAD_NANOS = Duration.ofSeconds(3).toNanos();

    /** A deadline is sent again only when it has moved by enough to matter: this, or half the time that was left. */
    private static final long DUE_STEP_NANOS = Duration.ofMillis(250).toNanos();

    private final NanoClock clock;
    private final Pacer.Room room;
    private final List<Member> members = new ArrayList<>();
    private int urgent;

    Crowd(NanoClock clock, Pacer.Room room) {
        this.clock = clock;
        this.room = room;
    }

    /** Tells {@code receiver} its allowance now and on every change, under this crowd's lock. */
    synchronized Member add(Playhead playhead, Maker maker, Consumer<Allowance> receiver) {
        Member member = new Member(playhead, maker, receiver);
        members.add(member);
        repace();
        return member;
    }

    /** Returns whether any are left. */
    synchronized boolean remove(Member member) {
        members.remove(member);
        member.gone = true;
        repace();
        return !members.isEmpty();
    }

    /** Decides every allowance afresh. */
    synchronized void repace() {
        long nowNanos = clock.nanos();
        // A reply that is held back keeps its slot, which is then what a newcomer waits for. A replica that batches
        // well
        // loses little by running them all, so it keeps some slots free.
        boolean needsSlots = members.size() > room.slots() - room.unpaced() / 2;
        urgent = 0;
        for (Member member : members) {
            member.need = member.playhead.need(member.maker, nowNanos);
            urgent += member.need.urgent() ? 1 : 0;
        }
        members.sort(Comparator.comparingLong(member -> member.need.dueNanos() - nowNanos));
        for (int rank = 0; rank < members.size(); rank++) {
            // One place is left for the listener who is waiting.
            members.get(rank).goesOn = needsSlots || rank < room.unpaced() - 1;
            members.get(rank).allow(nowNanos);
        }
    }

    /** One reply's call on the replica. */
    final class Member {
        private final Playhead playhead;
        private final Maker maker;
        private final Consumer<Allowance> receiver;
        private Playhead.Need need = new Playhead.Need(0, false, false, false);
        private boolean goesOn;
        private boolean gone;
        private @Nullable Allowance told;

        private Member(Playhead playhead, Maker maker, Consumer<Allowance> receiver) {
            this.playhead = playhead;
            this.maker = maker;
            this.receiver = receiver;
        }

        /** The others are looked at only if this one has become urgent, or has ceased to be. */
        void moved() {
            synchronized (Crowd.this) {
                long nowNanos = clock.nanos();
                Playhead.Need now = playhead.need(maker, nowNanos);
                if (now.urgent() != need.urgent()) {
                    repace();
                } else if (!gone) {
                    need = now;
                    allow(nowNanos);
                }
            }
        }

        private void allow(long nowNanos) {
            boolean yields =
                    !goesOn && urgent > (need.urgent() ? 1 : 0) && need.dueNanos() - nowNanos > LONG_LEAD_NANOS;
            Allowance allowance = new Allowance(need.held() || yields, need.firstOnly(), need.dueNanos());
            if (told == null
                    || told.withheld() != allowance.withheld()
                    || told.firstOnly() != allowance.firstOnly()
                    || Math.abs(told.dueNanos() - allowance.dueNanos())
                            >= Math.max(DUE_STEP_NANOS, (told.dueNanos() - nowNanos) / 2)) {
                told = allowance;
                receiver.accept(allowance);
            }
        }
    }
}
