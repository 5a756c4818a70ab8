package dev.segue.gateway.turn;

import dev.segue.gateway.routing.Stopped;
import dev.segue.gateway.time.NanoClock;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import dev.segue.v1.GenerateResponse;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The events between a turn and its reader. While too many wait, the turn's credit is withheld. */
final class Outbox {
    /** About ten seconds of speech. What stages have in hand when credit stops still comes on top. */
    static final int HIGH_WATER_BYTES = 512 << 10;

    private final Queue<GenerateResponse> events = new ArrayDeque<>();
    private final NanoClock clock;
    private final Consumer<Boolean> onReaderBehind;
    private final Allotment.Lease memory;
    private long bytes;
    private boolean accepted;
    private boolean discarding;
    private boolean readerWaiting;
    private long readerLeftNanos;
    private @Nullable GenerateResponse terminal;

    /** {@code memory} follows what waits. It is never refused, since that would cut off a reply that is being heard. */
    Outbox(NanoClock clock, Consumer<Boolean> onReaderBehind, Allotment.Lease memory) {
        this.memory = memory;
        this.clock = clock;
        this.onReaderBehind = onReaderBehind;
        this.readerLeftNanos = clock.nanos();
    }

    /** Lets the reader have events. Until then they are held, because the request may yet be refused. */
    synchronized void accept() {
        accepted = true;
        notifyAll();
    }

    synchronized void add(GenerateResponse.Builder builder) {
        if (!discarding) {
            GenerateResponse event = builder.build();
            events.add(event);
            resize(event.getSerializedSize());
            notifyAll();
        }
    }

    /** Drops every unread event, and all later ones but the terminal. */
    synchronized void discard() {
        discarding = true;
        events.clear();
        bytes = 0;
        memory.close();
    }

    /** Stops counting what waits. */
    void release() {
        memory.close();
    }

    synchronized void end(GenerateResponse event) {
        terminal = event;
        notifyAll();
    }

    /** Waits until the request is accepted or over, and throws if it was refused. */
    synchronized void awaitAccepted() {
        await(() -> accepted || terminal != null);
        if (!accepted && terminal != null && terminal.getEnd().hasFailure()) {
            throw new SegueException(terminal.getEnd().getFailure());
        }
    }

    /** Waits for the next event. The terminal one comes last. */
    synchronized GenerateResponse take() {
        awaitAccepted();
        await(() -> !events.isEmpty() || terminal != null);
        GenerateResponse event = events.poll();
        if (event == null) {
            return Objects.requireNonNull(terminal);
        }
        resize(-event.getSerializedSize());
        return event;
    }

    /** How long the reader has neither read nor waited to. */
    synchronized long readerAwayNanos() {
        return readerWaiting ? 0 : clock.nanos() - readerLeftNanos;
    }

    private void resize(long change) {
        boolean wasBehind = bytes > HIGH_WATER_BYTES;
        bytes += change;
        memory.hold(bytes);
        if (wasBehind != (bytes > HIGH_WATER_BYTES)) {
            onReaderBehind.accept(!wasBehind);
        }
    }

    private synchronized void await(BooleanSupplier condition) {
        readerWaiting = true;
        try {
            while (!condition.getAsBoolean()) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Stopped();
        } finally {
            readerWaiting = false;
            readerLeftNanos = clock.nanos();
        }
    }
}
