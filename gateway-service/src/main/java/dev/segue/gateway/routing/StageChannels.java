package dev.segue.gateway.routing;

import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptor;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import java.util.concurrent.TimeUnit;

/** Opens the gateway's channels to stages. */
public final class StageChannels {
    /** The largest thing a stage sends is one view: 4,096 tokens of a large model with deepstack rows. */
    private static final int MAX_MESSAGE_BYTES = 384 << 20;

    private final ChannelCredentials credentials;

    private final ClientInterceptor[] interceptors;

    public StageChannels(ChannelCredentials credentials, ClientInterceptor... interceptors) {
        this.interceptors = interceptors.clone();
        this.credentials = credentials;
    }

    public ManagedChannel open(String address) {
        return builder(address)
                .intercept(interceptors)
                .maxInboundMessageSize(MAX_MESSAGE_BYTES)
                // Stages allow a ping every 10 s.
                .keepAliveTime(20, TimeUnit.SECONDS)
                .keepAliveTimeout(10, TimeUnit.SECONDS)
                .build();
    }

    /** A filter is somebody else's program, so it is not shown what opens the other stages. */
    ManagedChannel openToFilter(String address) {
        return builder(address).build();
    }

    private NettyChannelBuilder builder(String address) {
        return NettyChannelBuilder.forTarget("dns:///" + address, credentials)
                .proxyDetector(_ -> null)
                .disableRetry()
                .disableServiceConfigLookUp();
    }
}
