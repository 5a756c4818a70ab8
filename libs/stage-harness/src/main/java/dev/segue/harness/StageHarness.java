package dev.segue.harness;

import dev.segue.deployment.plan.ModelPair;
import dev.segue.kit.Stage;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageHost;
import dev.segue.proto.StageMethod;
import dev.segue.v1.CallOpen;
import dev.segue.v1.DescribeRequest;
import dev.segue.v1.DescribeResponse;
import dev.segue.v1.StageServiceGrpc;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.UUID;

/** A stage served on a loopback port, with the same admission and adapter as in its own process. */
public final class StageHarness<I, O> implements AutoCloseable {
    private final StageMethod<I, O> method;
    private final StageHost host;
    private final Server server;
    private final ManagedChannel channel;

    /** Closing the harness closes the stage. */
    public StageHarness(StageContext context, Stage<I, O> stage) {
        this(context, ModelPair.NONE, stage);
    }

    public StageHarness(StageContext context, ModelPair pair, Stage<I, O> stage) {
        method = stage.method();
        host = new StageHost(context, 1, pair, stage);
        try {
            server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .maxInboundMessageSize(Integer.MAX_VALUE)
                    .addServices(host.services())
                    .build()
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        channel = NettyChannelBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), port()))
                .usePlaintext()
                .maxInboundMessageSize(Integer.MAX_VALUE)
                .build();
    }

    /** Opens a call with unlimited credit. */
    public HarnessCall<I, O> open() {
        return open(
                CallOpen.newBuilder().setCallId(UUID.randomUUID().toString()).build());
    }

    public HarnessCall<I, O> open(CallOpen open) {
        return new HarnessCall<>(channel, method, open);
    }

    public DescribeResponse describe() {
        return StageServiceGrpc.newBlockingStub(channel).describe(DescribeRequest.getDefaultInstance());
    }

    public StageHost host() {
        return host;
    }

    public int port() {
        return server.getPort();
    }

    /** Drops every connection without a word, as a killed process would, and frees the stage. */
    @Override
    public void close() {
        channel.shutdownNow();
        server.shutdownNow();
        host.close();
    }
}
