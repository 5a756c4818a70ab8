package dev.segue.kit;

import dev.segue.proto.StageMethod;
import io.grpc.ServerMethodDefinition;
import java.util.List;
import java.util.Map;

/** A loaded backend. The kit admits calls to it, reports on it and drains it. */
public interface Stage<I, O> extends AutoCloseable {
    StageMethod<I, O> method();

    /** Called for every report, from any thread, so it must not wait for compute. */
    StageFacts facts();

    /**
     * Serves one call that holds a slot, on a virtual thread of its own.
     *
     * <p>However this returns or throws, compute for the call must have stopped and its leases must be free, because
     * the kit then tells the gateway so. Let {@link CallStopped} pass. A {@link dev.segue.proto.SegueException} goes to
     * the caller as it is; anything else is logged as a fault.
     */
    void serve(Call<I, O> call);

    /** The rest of its service, which is served outside admission and must bound its own work. */
    default List<ServerMethodDefinition<?, ?>> otherMethods() {
        return List.of();
    }

    /** What live calls hold beside slots and bytes, by name. Called like {@link #facts()}. */
    default Map<String, Long> leased() {
        return Map.of();
    }

    /** Running totals for the metrics, such as {@code cache_hits}. Called like {@link #facts()}. */
    default Map<String, Long> counters() {
        return Map.of();
    }

    /** Called once, after the last call has ended. */
    @Override
    void close();
}
