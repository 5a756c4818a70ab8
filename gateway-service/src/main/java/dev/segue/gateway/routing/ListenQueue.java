package dev.segue.gateway.routing;

import com.google.protobuf.ByteString;
import dev.segue.v1.ListenRequest;
import dev.segue.v1.Strip;
import dev.segue.v1.StripHeard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One kind of question about live audio, from all sessions to all of a transcriber's replicas. Each replica takes whatever
 * has gathered while it answered the last batch. A session has one question here at a time, which bounds it.
 */
public final class ListenQueue<Q, A> {
    private record Asked<Q, A>(Q question, CompletableFuture<Optional<A>> answer) {}

    /** An older answer is of no use to a live session. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    /** A stream with nothing to carry is closed after this, so that it holds up no replica's shutdown. */
    private static final Duration LINGER = Duration.ofSeconds(1);

    private static final int MAX_STRIPS = 64;
    private static final Logger log = LoggerFactory.getLogger(ListenQueue.class);

    private final Supplier<List<Replica>> listeners;
    private final int maxBatch;
    private final BiFunction<ListenCall, List<Q>, List<A>> exchange;
    private final BlockingQueue<Asked<Q, A>> waiting = new LinkedBlockingQueue<>();
    private final Set<Replica> serving = ConcurrentHashMap.newKeySet();

    private ListenQueue(
            Supplier<List<Replica>> listeners, int maxBatch, BiFunction<ListenCall, List<Q>, List<A>> exchange) {
        this.listeners = listeners;
        this.maxBatch = maxBatch;
        this.exchange = exchange;
    }

    static ListenQueue<Strip, StripHeard> ofStrips(Supplier<List<Replica>> listeners) {
        return new ListenQueue<>(
                listeners,
                MAX_STRIPS,
                (call, strips) -> call.ask(
                                ListenRequest.newBuilder().addAllStrips(strips).build())
                        .getStripsList());
    }

    /** One at a time, since a batch of these is no quicker. */
    static ListenQueue<ByteString, Float> ofTurns(Supplier<List<Replica>> listeners) {
        return new ListenQueue<>(
                listeners,
                1,
                (call, turns) -> call.ask(
                                ListenRequest.newBuilder().addAllTurns(turns).build())
                        .getTurnsList());
    }

    /** The answer is empty if no replica gives one in time. Cancelling it withdraws the question. */
    public CompletableFuture<Optional<A>> ask(Q question) {
        Asked<Q, A> asked = new Asked<>(question, new CompletableFuture<>());
        waiting.removeIf(earlier -> earlier.answer().isDone());
        waiting.add(asked);
        dispatch();
        return asked.answer().completeOnTimeout(Optional.empty(), PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
    }

    private void dispatch() {
        List<Replica> ready = listeners.get();
        if (ready.isEmpty()) {
            for (Asked<Q, A> asked = waiting.poll(); asked != null; asked = waiting.poll()) {
                asked.answer().complete(Optional.empty());
            }
        }
        for (Replica replica : ready) {
            if (serving.add(replica)) {
                Thread.ofVirtual().name("listening").start(() -> serve(replica));
            }
        }
    }

    private void serve(Replica replica) {
        List<Asked<Q, A>> batch = new ArrayList<>();
        try (ListenCall call = replica.keep(new ListenCall(replica))) {
            while (replica.state() == Replica.State.READY && gather(batch)) {
                List<A> answers =
                        exchange.apply(call, batch.stream().map(Asked::question).toList());
                for (int i = 0; i < batch.size(); i++) {
                    batch.get(i).answer().complete(Optional.of(answers.get(i)));
                }
                batch.clear();
            }
        } catch (ReplicaLost | InterruptedException e) {
            log.debug("Listening at {} ended: {}", replica.address(), e.getMessage());
        } finally {
            batch.forEach(asked -> asked.answer().complete(Optional.empty()));
            serving.remove(replica);
            if (!waiting.isEmpty()) {
                dispatch();
            }
        }
    }

    private boolean gather(List<Asked<Q, A>> batch) throws InterruptedException {
        while (batch.isEmpty()) {
            Asked<Q, A> first = waiting.poll(LINGER.toNanos(), TimeUnit.NANOSECONDS);
            if (first == null) {
                return false;
            }
            batch.add(first);
            waiting.drainTo(batch, maxBatch - 1);
            batch.removeIf(asked -> asked.answer().isDone());
        }
        return true;
    }
}
