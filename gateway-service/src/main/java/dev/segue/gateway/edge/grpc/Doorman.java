package dev.segue.gateway.edge.grpc;

import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.access.Keyring;
import dev.segue.gateway.access.Team;
import dev.segue.gateway.telemetry.Refusals;
import dev.segue.proto.SegueException;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthGrpc;
import java.util.Objects;

/** Asks every call but health for the key, before any of its messages is read. */
final class Doorman implements ServerInterceptor {

    private static final Context.Key<Team> TEAM = Context.key("team");

    private final Keyring keys;

    private final Refusals refusals;

    Doorman(Keyring keys, Refusals refusals) {
        this.refusals = refusals;
        this.keys = keys;
    }

    /** Whose the current call is. */
    static Team team() {
        return Objects.requireNonNull(TEAM.get());
    }

    @Override
    public <I, O> ServerCall.Listener<I> interceptCall(
            ServerCall<I, O> call, Metadata headers, ServerCallHandler<I, O> next) {
        if (HealthGrpc.SERVICE_NAME.equals(call.getMethodDescriptor().getServiceName())) {
            return next.startCall(call, headers);
        }
        Team team;
        try {
            team = keys.identify(headers.get(Keyring.GRPC_HEADER));
        } catch (SegueException e) {
            refusals.overGrpc(Attribution.NONE, "", e.failure());
            StatusRuntimeException refusal = e.toStatus();
            call.close(refusal.getStatus(), refusal.getTrailers());
            return new ServerCall.Listener<>() {};
        }
        return Contexts.interceptCall(Context.current().withValue(TEAM, team), call, headers, next);
    }
}
