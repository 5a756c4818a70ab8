package dev.segue.llama;

import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.function.DoublePredicate;
import org.jspecify.annotations.Nullable;

/**
 * Stops a step between two nodes of its graph, through the evaluation callback. The library's own abort callback is of
 * no use: its rollback deletes cells of sequences that were not in the step.
 */
public final class Brake {
    private @Nullable DoublePredicate shouldStop;
    private int nodesPerCheck;
    private int nodes;
    private int graphNodes = 1;
    private boolean pulled;

    /** The function to give the library as {@code cb_eval}. */
    public MemorySegment callback(Arena arena) {
        // It is called for every node. Its pointers are taken as numbers, which spares each call an arena and two
        // segments.
        FunctionDescriptor descriptor = FunctionDescriptor.of(JAVA_BOOLEAN, JAVA_LONG, JAVA_BOOLEAN, JAVA_LONG);
        return CFunction.callback(MethodHandles.lookup(), this, "atNode", descriptor, arena);
    }

    /** Has the next graph ask {@code shouldStop} about {@code checks} times, with the fraction done. It must not throw. */
    public void arm(int checks, DoublePredicate shouldStop) {
        this.shouldStop = shouldStop;
        nodesPerCheck = graphNodes / (checks + 1) + 1;
        nodes = 0;
        pulled = false;
    }

    /** Returns whether the step was stopped. */
    public boolean disarm() {
        shouldStop = null;
        graphNodes = Math.max(graphNodes, nodes);
        return pulled;
    }

    /** Asked before each node whether to pause after it, and in each pause whether to go on. */
    boolean atNode(long unusedTensor, boolean asking, long unusedData) {
        if (shouldStop == null) {
            return !asking;
        }
        if (asking) {
            return ++nodes % nodesPerCheck == 0;
        }
        pulled = pulled || shouldStop.test(Math.min(1.0, (double) nodes / graphNodes));
        return !pulled;
    }
}
