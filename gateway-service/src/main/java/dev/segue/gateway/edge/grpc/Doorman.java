package dev.segue.gateway.edge.grpc;

import dev.segue.gateway.edge.ApiKey;
import dev.segue.gateway.telemetry.Refusals;
import dev.segue.proto.SegueException;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthGrpc;

/** Asks every call but health for the key, before any of its messages is read. */
final class Doorman implements ServerInterceptor {

    private final ApiKey key;

    private final Refusals refusals;

    Doorman(ApiKey key, Refusals refusals) {
        this.refusals = refusals;
        this.key = key;
    }

    @Override
    public <I, O> ServerCall.Listener<I> interceptCall(
            ServerCall<I, O> call, Metadata headers, ServerCallHandler<I, O> next) {
        try {
            if (!HealthGrpc.SERVICE_NAME.equals(call.getMethodDescriptor().getServiceName())) {
                key.check(headers.get(ApiKey.GRPC_HEADER));
            }
        } catch (SegueException e) {
            refusals.overGrpc("", e.failure());
            StatusRuntimeException refusal = e.toStatus();
            call.close(refusal.getStatus(), refusal.getTrailers());
            return new ServerCall.Listener<>() {};
        }
        return next.startCall(call, headers);
    }
}
