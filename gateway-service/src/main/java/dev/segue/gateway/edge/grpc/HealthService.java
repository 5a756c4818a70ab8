package dev.segue.gateway.edge.grpc;

import dev.segue.gateway.time.Ticker;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.v1.GatewayServiceGrpc;
import io.grpc.BindableService;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.protobuf.services.HealthStatusManager;
import java.time.Duration;

/** Standard gRPC health: serving while every stage has a ready replica. */
final class HealthService implements BindableService, AutoCloseable {
    private final HealthStatusManager health = new HealthStatusManager();
    private final Switchboard switchboard;
    private final Ticker ticker;

    HealthService(Switchboard switchboard) {
        this.switchboard = switchboard;
        refresh();
        ticker = new Ticker("health", Duration.ofMillis(100), this::refresh);
    }

    /** Each call looks afresh; the ticker is for calls that go on watching. */
    @Override
    public ServerServiceDefinition bindService() {
        return ServerInterceptors.intercept(health.getHealthService(), new ServerInterceptor() {
            @Override
            public <I, O> ServerCall.Listener<I> interceptCall(
                    ServerCall<I, O> call, Metadata headers, ServerCallHandler<I, O> next) {
                refresh();
                return next.startCall(call, headers);
            }
        });
    }

    @Override
    public void close() {
        ticker.close();
    }

    private synchronized void refresh() {
        ServingStatus status = switchboard.unready().isEmpty() ? ServingStatus.SERVING : ServingStatus.NOT_SERVING;
        health.setStatus(HealthStatusManager.SERVICE_NAME_ALL_SERVICES, status);
        health.setStatus(GatewayServiceGrpc.SERVICE_NAME, status);
    }
}
