package dev.segue.gateway.edge.realtime;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.segue.gateway.memory.Arrival;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.SignalType;

/**
 * Messages between a connection's thread and their reader. While few wait, that thread asks for the next itself, which spares
 * a wake-up for each piece of a microphone's audio. Beyond that the client is held back.
 */
final class Inbox extends BaseSubscriber<byte[]> {
    /** The next message is asked for while no more than this waits. */
    private static final long AHEAD_BYTES = 16 << 10;

    /** So that empty messages fill it too. */
    private static final int OVERHEAD_BYTES = 128;

    private final Arrival arrival;
    private final BlockingQueue<Optional<byte[]>> messages = new LinkedBlockingQueue<>();

    /** Of the messages that wait, and of the one that is being read. */
    private final AtomicLong heldBytes = new AtomicLong();

    private final AtomicLong waitingBytes = new AtomicLong();

    Inbox(Arrival arrival) {
        this.arrival = arrival;
    }

    /** Gives each message to {@code reader}, until there are no more. */
    void readAll(Consumer<byte[]> reader) {
        for (Optional<byte[]> next = take(); next.isPresent(); next = take()) {
            byte[] message = next.get();
            long before = waitingBytes.getAndAdd(-weight(message));
            if (before > AHEAD_BYTES && before - weight(message) <= AHEAD_BYTES) {
                request(1);
            }
            reader.accept(message);
            arrival.forget(message.length);
            heldBytes.addAndGet(-message.length);
        }
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        request(1);
    }

    @Override
    protected void hookOnNext(byte[] message) {
        // This forgets the bytes of framing and of pings.
        arrival.keep(heldBytes.addAndGet(message.length));
        boolean hasRoom = waitingBytes.addAndGet(weight(message)) <= AHEAD_BYTES;
        messages.add(Optional.of(message));
        if (hasRoom) {
            request(1);
        }
    }

    @Override
    protected void hookFinally(SignalType type) {
        messages.add(Optional.empty());
    }

    private Optional<byte[]> take() {
        return Uninterruptibles.takeUninterruptibly(messages);
    }

    private static long weight(byte[] message) {
        return (long) message.length + OVERHEAD_BYTES;
    }
}
