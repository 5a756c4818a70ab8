package dev.segue.transcriber.backend.whisper;

import dev.segue.kit.Watchdog;
import dev.segue.models.onnx.RunControl;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives the model to one of the windows in progress at a time, and gathers their single steps into one.
 *
 * <p>Each window has a thread, and the one that completes a gathering runs it, so a window that is alone never waits. A
 * long window's step waits for any encoding that is due, which then joins it. A short one has a listener waiting, and
 * goes on at once.
 */
final class Rota<S> {
    static final int LANES = 4;

    /** Twelve seconds, in positions. */
    private static final int LONG_WINDOW = 600;

    private final Consumer<List<S>> stepTogether;
    private final List<Seat> seats = new ArrayList<>();
    private boolean busy;

    /** {@code stepTogether} leaves each result in its step. */
    Rota(Consumer<List<S>> stepTogether) {
        this.stepTogether = stepTogether;
    }

    synchronized Seat join(int positions, RunControl control) {
        Seat seat = new Seat(positions > LONG_WINDOW, control);
        seats.add(seat);
        return seat;
    }

    /** Makes every waiting window look whether it has been terminated. */
    synchronized void wake() {
        notifyAll();
    }

    /** One window's place. Its methods throw {@link CancellationException} once its control is terminated. */
    final class Seat implements AutoCloseable {
        private final boolean patient;
        private final RunControl control;
        private boolean begun;
        private @Nullable S step;
        private boolean stepping;
        private boolean failed;

        private Seat(boolean patient, RunControl control) {
            this.patient = patient;
            this.control = control;
        }

        /** For the encoding, which comes first, and for any other work that cannot be shared. */
        <T> T alone(Supplier<T> work) {
            synchronized (Rota.this) {
                await(() -> !busy && (begun || mayBegin()));
                busy = true;
                begun = true;
            }
            try {
                return work.get();
            } finally {
                release(List.of(), false);
            }
        }

        void step(S next) {
            List<Seat> gathered;
            synchronized (Rota.this) {
                step = next;
                try {
                    await(() -> step == null || (!busy && isGathered()));
                } catch (CancellationException e) {
                    step = null;
                    throw e;
                }
                if (step == null) {
                    if (failed) {
                        throw new IllegalStateException("A shared step of the decoder failed.");
                    }
                    return;
                }
                busy = true;
                gathered = seats.stream().filter(seat -> seat.step != null).toList();
                gathered.forEach(seat -> seat.stepping = true);
            }
            boolean done = false;
            try {
                stepTogether.accept(gathered.stream()
                        .map(seat -> Objects.requireNonNull(seat.step))
                        .toList());
                done = true;
            } finally {
                release(gathered, !done);
            }
        }

        @Override
        public void close() {
            synchronized (Rota.this) {
                seats.remove(this);
                Rota.this.notifyAll();
            }
        }

        /** Short windows go first, in the order of their coming, and are not held up once they have begun. */
        private boolean mayBegin() {
            Optional<Seat> hurried =
                    seats.stream().filter(seat -> !seat.patient).findFirst();
            return hurried.or(() -> seats.stream().filter(seat -> !seat.begun).findFirst())
                    .equals(Optional.of(this));
        }

        private boolean isGathered() {
            return seats.stream().allMatch(seat -> seat.begun ? seat.step != null : !seat.mayBegin());
        }

        /** A step that is running uses this window's caches, so it is waited for even after a termination. */
        private void await(BooleanSupplier condition) {
            Watchdog.excused(() -> {
                try {
                    while (stepping || !(control.terminated() || condition.getAsBoolean())) {
                        Rota.this.wait();
                    }
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new CancellationException();
                }
            });
            if (control.terminated()) {
                throw new CancellationException();
            }
        }
    }

    private synchronized void release(List<Seat> stepped, boolean failed) {
        for (Seat seat : stepped) {
            seat.step = null;
            seat.stepping = false;
            seat.failed = failed;
        }
        busy = false;
        notifyAll();
    }
}
