package dev.segue.gateway.routing;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.protobuf.ByteString;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.operations.memory.FairShare;
import dev.segue.operations.memory.RecentCache;
import dev.segue.proto.SegueException;
import dev.segue.v1.Abilities;
import dev.segue.v1.DescribeResponse;
import dev.segue.v1.ReplicaStatus;
import dev.segue.v1.Strip;
import dev.segue.v1.StripHeard;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One stage's replicas, and the choice between them. */
public final class StagePool {
    private record Topic(String key, int affinity) {}

    /** Far more conversations and images than replicas' caches hold. */
    private static final int MAX_AFFINITIES = 4096;

    /** An open circuit breaker lets a trial through after a while without telling anyone, so waiters look again. */
    private static final long RECHECK_MILLIS = 100;

    private final StagePlan plan;
    private final SortedMap<Integer, Member> members = new TreeMap<>();
    private final SortedMap<Integer, ReplicaStatus> absent = new TreeMap<>();
    private final RecentCache<Topic, String> lastAddresses = RecentCache.ofCount(MAX_AFFINITIES);
    private final Multiset<String> placesByKey = HashMultiset.create();

    private final ListenQueue<Strip, StripHeard> strips = ListenQueue.ofStrips(this::listeners);
    private final ListenQueue<ByteString, Float> turns = ListenQueue.ofTurns(this::listeners);
    private DescribeResponse lastReport = DescribeResponse.getDefaultInstance();
    private long turn;

    StagePool(StagePlan plan) {
        this.plan = plan;
    }

    public StagePlan plan() {
        return plan;
    }

    /** Where a transcriber is asked which frames are speech. */
    public ListenQueue<Strip, StripHeard> strips() {
        return strips;
    }

    /** Where a transcriber is asked how finished a turn sounds. */
    public ListenQueue<ByteString, Float> turns() {
        return turns;
    }

    /** Takes a new request's place on the best replica, or refuses at once as full or unavailable. */
    public synchronized Place take(ReplicaWish wish) {
        int free = suitable(wish.suits()).mapToInt(Member::freePlaces).sum();
        if (free > 0 && !FairShare.allows(wish.key(), placesByKey.count(wish.key()), free - 1)) {
            throw FairShare.refusal(wish.key(), "the " + plan.role().label())
                    .in(plan.role().label());
        }
        return tryTake(wish).orElseThrow(() -> refusal(wish.suits()));
    }

    /**
     * Takes a place on the replica that last served the wish's affinity, if it has a free slot; else on the least
     * loaded one.
     */
    public synchronized Optional<Place> tryTake(ReplicaWish wish) {
        Optional<Topic> topic = wish.affinity().stream()
                .mapToObj(affinity -> new Topic(wish.key(), affinity))
                .findAny();
        String warm = topic.flatMap(lastAddresses::get).orElse("");
        List<Member> candidates = suitable(wish.suits())
                .filter(member -> wish.mayQueue() ? member.freePlaces() > 0 : member.hasFreeSlot())
                .filter(member -> !wish.avoid().contains(member.replica().address()))
                .sorted(Comparator.comparing(
                                (Member member) -> !(member.replica().address().equals(warm) && member.hasFreeSlot()))
                        .thenComparingInt(Member::load)
                        .thenComparingLong(Member::lastTurn))
                .toList();
        for (Member member : candidates) {
            if (member.tryTake(++turn)) {
                topic.ifPresent(
                        known -> lastAddresses.put(known, member.replica().address()));
                placesByKey.add(wish.key());
                return Optional.of(new Place(this, member, wish.key()));
            }
        }
        return Optional.empty();
    }

    /**
     * Waits for a place until {@code stopped} holds, which {@link #wake} makes it look at. Refuses as unavailable once
     * there are ready replicas and none suits, since a model that has been replaced does not come back.
     */
    public synchronized Place await(ReplicaWish wish, BooleanSupplier stopped) {
        while (!stopped.getAsBoolean()) {
            Optional<Place> place = tryTake(wish);
            if (place.isPresent()) {
                return place.get();
            }
            if (serving().findAny().isPresent()
                    && suitable(wish.suits()).findAny().isEmpty()) {
                throw refusal(wish.suits());
            }
            pause();
        }
        throw new Stopped();
    }

    /** Waits until something changes in the pool, or for a moment. */
    @SuppressWarnings("WaitNotInLoop") // Callers loop.
    public synchronized void pause() {
        try {
            wait(RECHECK_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Stopped();
        }
    }

    public synchronized void wake() {
        notifyAll();
    }

    /** Whether it is ready and no replica has a call, nor so few slots that a guess could be in a request's way. */
    public synchronized boolean hasTimeToSpare() {
        return serving().allMatch(member -> member.load() == 0 && member.slots() > 1)
                && serving().findAny().isPresent();
    }

    /** What each ready replica can do. They differ while a change rolls out. */
    public synchronized List<Abilities> everyAbility() {
        return serving().map(member -> member.replica().report().getAbilities()).toList();
    }

    /** What a ready replica last said of itself, even if none is ready now. Empty until one has been. */
    public synchronized DescribeResponse lastReport() {
        return lastReport;
    }

    /** Why the stage cannot serve; empty if it can. */
    public synchronized Optional<String> unready() {
        if (serving().findAny().isPresent()) {
            return Optional.empty();
        }
        String why = Stream.concat(
                        absent.values().stream(),
                        members.entrySet().stream().map(entry -> status(entry.getKey(), entry.getValue())))
                .map(status -> "replica %d is %s%s"
                        .formatted(
                                status.getReplica(),
                                status.getState(),
                                status.getReason().isEmpty() ? "" : ": " + status.getReason()))
                .findFirst()
                .orElse("none has been found at " + String.join(", ", plan.endpoints()));
        return Optional.of("The %s (stage %d) has no ready replica; %s."
                .formatted(plan.role().label(), plan.stageId(), why));
    }

    /** Puts a replica at an index, and returns the one that was there for the caller to close. */
    synchronized Optional<Replica> put(int index, Replica replica) {
        absent.remove(index);
        return Optional.ofNullable(members.put(index, new Member(replica))).map(Member::replica);
    }

    /** Takes a replica out, and returns it for the caller to close. Status reports list {@code standIn} in its place. */
    synchronized Optional<Replica> remove(int index, @Nullable ReplicaStatus standIn) {
        if (standIn != null) {
            absent.put(index, identify(standIn.toBuilder(), index).build());
        }
        Optional<Replica> removed = Optional.ofNullable(members.remove(index)).map(Member::replica);
        membersChanged();
        return removed;
    }

    synchronized Map<Integer, Replica> replicas() {
        Map<Integer, Replica> replicas = new TreeMap<>();
        members.forEach((index, member) -> replicas.put(index, member.replica()));
        return replicas;
    }

    /** For each replica in order, a task that asks it for a fresh report. Each may take up to half a second. */
    synchronized List<Supplier<ReplicaStatus>> statusTasks() {
        SortedMap<Integer, Supplier<ReplicaStatus>> tasks = new TreeMap<>();
        absent.forEach((index, status) -> tasks.put(index, () -> status));
        members.forEach((index, member) -> tasks.put(index, () -> {
            member.replica().refresh();
            return status(index, member);
        }));
        return List.copyOf(tasks.values());
    }

    synchronized void membersChanged() {
        serving().findFirst().ifPresent(member -> lastReport = member.replica().report());
        notifyAll();
    }

    synchronized void release(Member member, String key, Place.Outcome outcome) {
        placesByKey.remove(key);
        member.release(outcome);
        notifyAll();
    }

    private Stream<Member> serving() {
        return members.values().stream()
                .filter(member -> member.replica().state() == Replica.State.READY && hasRole(member.replica()));
    }

    private Stream<Member> suitable(Predicate<Abilities> suits) {
        return serving().filter(member -> suits.test(member.replica().report().getAbilities()));
    }

    private synchronized List<Replica> listeners() {
        return suitable(Abilities::getListens).map(Member::replica).toList();
    }

    private boolean hasRole(Replica replica) {
        return replica.report().getStatus().getRole().equals(plan.role().label());
    }

    private SegueException refusal(Predicate<Abilities> suits) {
        String role = plan.role().label();
        Optional<String> unready = unready();
        SegueException why;
        if (unready.isPresent()) {
            why = SegueException.unavailable(unready.get());
        } else if (suitable(suits).findAny().isEmpty()) {
            why = SegueException.unavailable(
                    "No " + role
                            + " has the model that this request needs. A model is being changed, or its stages' deploy.yaml files disagree.");
        } else if (suitable(suits).allMatch(Member::isBroken)) {
            why = SegueException.unavailable("The " + role + " has been failing its calls. Try again shortly.");
        } else {
            why = SegueException.full(
                    "max_queue_length",
                    "The " + role + " is full: its slots and its queue are taken. Try again shortly.");
        }
        return why.in(role);
    }

    private synchronized ReplicaStatus status(int index, Member member) {
        Replica replica = member.replica();
        ReplicaStatus reported = replica.report().getStatus();
        ReplicaStatus.Builder status = identify(reported.toBuilder(), index)
                .setAddress(replica.address())
                .setState(replica.state().label())
                .setReason(replica.reason());
        if (replica.state() == Replica.State.LOST) {
            status.clearActive().clearQueued().clearBusy().clearLeased();
        } else if (replica.state() == Replica.State.READY && !hasRole(replica)) {
            status.setState("excluded").setReason("it is a " + reported.getRole());
        } else if (member.isBroken()) {
            status.setReason("its circuit breaker is open");
        }
        return status.build();
    }

    private ReplicaStatus.Builder identify(ReplicaStatus.Builder status, int index) {
        return status.setStageId(plan.stageId()).setRole(plan.role().label()).setReplica(index);
    }
}
