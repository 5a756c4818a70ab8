package dev.segue.gateway.routing;

import dev.segue.deployment.plan.StagePlan;
import dev.segue.gateway.time.NanoClock;
import dev.segue.v1.Capacity;
import dev.segue.v1.DescribeResponse;
import dev.segue.v1.ExecutionPlan;
import dev.segue.v1.ReplicaStatus;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A replica of a user's filter. Answers to standard health checks stand in for heartbeats, and the gateway writes its
 * report. {@code Check} is asked again and again, because not every gRPC library has {@code Watch}.
 */
final class FilterReplica extends Replica {
    private final AtomicLong served = new AtomicLong();

    FilterReplica(StagePlan plan, String address, ManagedChannel channel, NanoClock clock, Observer observer) {
        super(address, channel, clock, observer);
        report = DescribeResponse.newBuilder()
                .setStatus(ReplicaStatus.newBuilder()
                        .setRole(plan.role().label())
                        .setExecutionPlan(ExecutionPlan.newBuilder()
                                .setBackend(plan.backend().name())))
                .setCapacity(Capacity.newBuilder().setSlots(plan.limits().slots()))
                .build();
    }

    @Override
    void refresh() {
        report = report.toBuilder()
                .setStatus(
                        report.getStatus().toBuilder().setActive(calls.size()).setServed(served.get()))
                .build();
    }

    @Override
    int foreignCalls() {
        return 0;
    }

    @Override
    void skipBeats(int count) {}

    @Override
    void tellNeighbours(int busy) {}

    @Override
    void forget(ReplicaCall<?, ?> call) {
        served.incrementAndGet();
        super.forget(call);
    }

    @Override
    ClientCall<?, ?> startProbe() {
        ClientCall<HealthCheckRequest, HealthCheckResponse> call =
                channel.newCall(HealthGrpc.getCheckMethod(), CallOptions.DEFAULT);
        call.start(new Check(call), new Metadata());
        call.request(1);
        call.sendMessage(HealthCheckRequest.getDefaultInstance());
        call.halfClose();
        return call;
    }

    private final class Check extends ClientCall.Listener<HealthCheckResponse> {
        private final ClientCall<?, ?> call;

        Check(ClientCall<?, ?> call) {
            this.call = call;
        }

        @Override
        public void onMessage(HealthCheckResponse health) {
            boolean serving = health.getStatus() == HealthCheckResponse.ServingStatus.SERVING;
            synchronized (FilterReplica.this) {
                if (!isProbe(call)) {
                    return;
                }
                heard();
                endProbe();
                enter(serving ? State.READY : State.DRAINING, serving ? "" : "its health is " + health.getStatus());
            }
            announce();
        }

        /** A server that is stopping takes no new calls, but may finish those that it has. */
        @Override
        public void onClose(Status status, Metadata trailers) {
            if (isProbe(call)) {
                turnAway(
                        status.getCode() == Status.Code.UNIMPLEMENTED
                                ? "it does not serve grpc.health.v1.Health"
                                : "its health check failed with " + status.getCode());
            }
        }
    }
}
