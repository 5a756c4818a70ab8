package dev.segue.gateway.edge.grpc;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Lets a handler read its call's headers, and send headers before its first message. Generated stubs cannot. */
final class CallHeaders implements ServerInterceptor {
    private static final Metadata.Key<String> REQUEST_ID =
            Metadata.Key.of("x-request-id", Metadata.ASCII_STRING_MARSHALLER);
    private static final Metadata.Key<String> TRACEPARENT =
            Metadata.Key.of("traceparent", Metadata.ASCII_STRING_MARSHALLER);
    private static final Metadata.Key<String> MODEL = Metadata.Key.of("model", Metadata.ASCII_STRING_MARSHALLER);
    private static final Context.Key<ServerCall<?, ?>> CALL = Context.key("call");
    private static final Context.Key<Metadata> RECEIVED = Context.key("headers");

    static @Nullable String traceparent() {
        return RECEIVED.get().get(TRACEPARENT);
    }

    static String model() {
        return Objects.requireNonNullElse(RECEIVED.get().get(MODEL), "");
    }

    /** Tells the current call's caller its request's id, so that it can abort a request that has sent nothing yet. */
    static void sendRequestId(String id) {
        Metadata headers = new Metadata();
        headers.put(REQUEST_ID, id);
        CALL.get().sendHeaders(headers);
    }

    @Override
    public <I, O> ServerCall.Listener<I> interceptCall(
            ServerCall<I, O> call, Metadata headers, ServerCallHandler<I, O> next) {
        ServerCall<I, O> once = new SimpleForwardingServerCall<>(call) {
            private final AtomicBoolean sent = new AtomicBoolean();

            @Override
            public void sendHeaders(Metadata response) {
                if (sent.compareAndSet(false, true)) {
                    super.sendHeaders(response);
                }
            }
        };
        return Contexts.interceptCall(Context.current().withValues(CALL, once, RECEIVED, headers), once, headers, next);
    }
}
