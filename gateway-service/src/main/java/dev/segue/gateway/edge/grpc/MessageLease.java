package dev.segue.gateway.edge.grpc;

import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.memory.Arrival;
import dev.segue.gateway.telemetry.Refusals;
import dev.segue.operations.memory.Allotment;
import dev.segue.proto.SegueException;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;

/**
 * Leases a call's message from its first byte until the next one begins or the call ends. Only a tracer hears of bytes
 * before their message is whole. What it throws ends the call, as a message that is too large does.
 */
final class MessageLease extends ServerStreamTracer {
    private final Arrival arrival;
    private final Attribution whose;
    private final Refusals refusals;
    private long wireBytes;
    private long plainBytes;

    MessageLease(Allotment allotment, Attribution whose, Refusals refusals) {
        this.arrival = new Arrival(allotment, whose.key(), 1);
        this.whose = whose;
        this.refusals = refusals;
    }

    @Override
    public synchronized void inboundMessage(int number) {
        wireBytes = 0;
        plainBytes = 0;
        arrival.keep(0);
    }

    @Override
    public synchronized void inboundWireSize(long bytes) {
        count(wireBytes + bytes, plainBytes);
    }

    @Override
    public synchronized void inboundUncompressedSize(long bytes) {
        count(wireBytes, plainBytes + bytes);
    }

    @Override
    public void streamClosed(Status status) {
        arrival.close();
    }

    private void count(long wire, long plain) {
        long more = Math.max(wire, plain) - Math.max(wireBytes, plainBytes);
        wireBytes = wire;
        plainBytes = plain;
        try {
            arrival.add(more);
        } catch (SegueException e) {
            refusals.overGrpc(whose, "", e.failure());
            throw e.toStatus();
        }
    }
}
