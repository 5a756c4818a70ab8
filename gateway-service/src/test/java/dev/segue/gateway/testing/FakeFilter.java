package dev.segue.gateway.testing;

import dev.segue.v1.FilterRequest;
import dev.segue.v1.FilterResponse;
import dev.segue.v1.FilterServiceGrpc;
import dev.segue.v1.Message;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** A user's filter on plain gRPC, which answers as the test tells it to. It may have several replicas. */
public final class FakeFilter implements FilterServiceGrpc.AsyncService, AutoCloseable {
    public static final FilterResponse PASS = FilterResponse.getDefaultInstance();

    /** Every message, oldest first. */
    public final List<FilterRequest> asked = new CopyOnWriteArrayList<>();

    public final List<Metadata> headers = new CopyOnWriteArrayList<>();
    public final CompletableFuture<Void> cancelled = new CompletableFuture<>();
    public final HealthStatusManager health = new HealthStatusManager();

    private final List<Server> servers = new ArrayList<>();
    private volatile Function<FilterRequest, FilterResponse> policy = _ -> PASS;

    /** It may throw a status, or give null to leave the message unanswered. */
    public void answerWith(Function<FilterRequest, FilterResponse> other) {
        policy = other;
    }

    /** Replaces runs of digits in every text part. */
    public static FilterResponse redact(FilterRequest request) {
        FilterResponse.Builder answer = FilterResponse.newBuilder();
        List<Message> messages = request.getConversation().getMessagesList();
        for (int message = 0; message < messages.size(); message++) {
            for (int part = 0; part < messages.get(message).getPartsCount(); part++) {
                String text = messages.get(message).getParts(part).getText();
                if (text.matches(".*\\d.*")) {
                    answer.addRewritesBuilder()
                            .setMessage(message)
                            .setPart(part)
                            .setText(text.replaceAll("\\d+", "X"));
                }
            }
        }
        return answer.build();
    }

    /** Returns the port of a new replica. */
    int serve() {
        try {
            servers.add(NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .addService(FilterServiceGrpc.bindService(this))
                    .addService(health.getHealthService())
                    .intercept(new ServerInterceptor() {
                        @Override
                        public <I, O> ServerCall.Listener<I> interceptCall(
                                ServerCall<I, O> call, Metadata sent, ServerCallHandler<I, O> next) {
                            headers.add(sent);
                            return next.startCall(call, sent);
                        }
                    })
                    .build()
                    .start());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return servers.getLast().getPort();
    }

    public void kill(String address) {
        servers.stream()
                .filter(server -> !server.isShutdown() && address.endsWith(":" + server.getPort()))
                .toList()
                .forEach(Server::shutdownNow);
    }

    @Override
    public StreamObserver<FilterRequest> filter(StreamObserver<FilterResponse> answers) {
        return new StreamObserver<>() {
            @Override
            public void onNext(FilterRequest request) {
                asked.add(request);
                try {
                    Optional.ofNullable(policy.apply(request)).ifPresent(answers::onNext);
                } catch (StatusRuntimeException e) {
                    answers.onError(e);
                }
            }

            @Override
            public void onError(Throwable error) {
                cancelled.complete(null);
            }

            @Override
            public void onCompleted() {
                answers.onCompleted();
            }
        };
    }

    @Override
    public void close() {
        servers.forEach(Server::shutdownNow);
    }
}
