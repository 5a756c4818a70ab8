package dev.segue.operations;

import io.grpc.ClientInterceptor;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.stub.MetadataUtils;
import java.util.Map;
import java.util.Objects;

/** What a stage knows its gateways by. As an interceptor it asks for that on every call but health, if it is set. */
public record MeshSecret(Secret secret) implements ServerInterceptor {
    public static final String VARIABLE = "SEGUE_MESH_SECRET";

    private static final Metadata.Key<String> HEADER =
            Metadata.Key.of("segue-mesh-secret", Metadata.ASCII_STRING_MARSHALLER);

    public static MeshSecret from(Map<String, String> environment) {
        return new MeshSecret(Secret.from(environment, VARIABLE));
    }

    /** A gateway that is given none makes one, since any user of its host can reach the stages that it starts. */
    public MeshSecret orRandom() {
        return secret.isSet() ? this : new MeshSecret(Secret.random());
    }

    /** For the environment of a stage. */
    public Map<String, String> asVariable() {
        return Map.of(VARIABLE, secret.reveal());
    }

    /** Shows it on every call of a channel. */
    public ClientInterceptor shown() {
        Metadata headers = new Metadata();
        headers.put(HEADER, secret.digest());
        return MetadataUtils.newAttachHeadersInterceptor(headers);
    }

    @Override
    public <I, O> ServerCall.Listener<I> interceptCall(
            ServerCall<I, O> call, Metadata headers, ServerCallHandler<I, O> next) {
        Secret shown = new Secret(Objects.requireNonNullElse(headers.get(HEADER), ""));
        if (!secret.isSet()
                || shown.matches(new Secret(secret.digest()))
                || HealthGrpc.SERVICE_NAME.equals(call.getMethodDescriptor().getServiceName())) {
            return next.startCall(call, headers);
        }
        call.close(Status.UNAUTHENTICATED.withDescription("the stage has another " + VARIABLE), new Metadata());
        return new ServerCall.Listener<>() {};
    }
}
