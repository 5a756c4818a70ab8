package dev.segue.gateway.routing;

import dev.segue.proto.StageMethod;
import dev.segue.v1.Abilities;
import dev.segue.v1.CallOpen;
import dev.segue.v1.Capacity;
import java.util.concurrent.atomic.AtomicBoolean;

/** A request's place on one replica: a slot or a spot in its queue. It ends once, in a named outcome. */
public final class Place {
    /** How a place ended, as the replica's circuit breaker counts it. */
    public enum Outcome {
        SERVED,
        /** The replica was lost, or failed through its own fault. */
        FAILED,
        /** Says nothing about the replica: the request was stopped, was invalid or found it full. */
        NEUTRAL
    }

    private final StagePool pool;
    private final Member member;
    private final String key;
    private final AtomicBoolean released = new AtomicBoolean();

    Place(StagePool pool, Member member, String key) {
        this.key = key;
        this.pool = pool;
        this.member = member;
    }

    public <I, O> StageCall<I, O> open(StageMethod<I, O> method, CallOpen open) {
        return member.replica().keep(new StageCall<>(member.replica(), method, open));
    }

    public FilterCall openFilter() {
        return member.replica().keep(new FilterCall(member.replica()));
    }

    public String address() {
        return member.replica().address();
    }

    public Abilities abilities() {
        return member.replica().report().getAbilities();
    }

    public Capacity capacity() {
        return member.replica().report().getCapacity();
    }

    /** Only the first outcome counts. */
    public void release(Outcome outcome) {
        if (released.compareAndSet(false, true)) {
            pool.release(member, key, outcome);
        }
    }
}
