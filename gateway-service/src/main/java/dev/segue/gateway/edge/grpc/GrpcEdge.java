package dev.segue.gateway.edge.grpc;

import dev.segue.gateway.access.Attribution;
import dev.segue.gateway.access.Keyring;
import dev.segue.gateway.edge.Aborts;
import dev.segue.gateway.session.Sessions;
import dev.segue.gateway.telemetry.Refusals;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.proto.SegueException;
import io.grpc.BindableService;
import io.grpc.Metadata;
import io.grpc.ServerInterceptor;
import io.grpc.ServerStreamTracer;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.ProtoReflectionService;
import java.util.concurrent.Executors;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.grpc.server.GlobalServerInterceptor;
import org.springframework.grpc.server.ServerBuilderCustomizer;

/** The gRPC edge: GatewayService and health. Spring adds reflection. */
@Configuration(proxyBeanMethods = false)
public class GrpcEdge {
    @Bean
    GrpcServerExecutorProvider grpcExecutor() {
        return Executors::newVirtualThreadPerTaskExecutor;
    }

    @Bean
    BindableService gatewayService(Switchboard switchboard, Sessions sessions, Aborts aborts, Refusals refusals) {
        return new GatewayService(switchboard, sessions, aborts, refusals);
    }

    @Bean
    ServerBuilderCustomizer<NettyServerBuilder> messageLeases(
            Switchboard switchboard, Keyring keys, Refusals refusals) {
        return server -> server.addStreamTracerFactory(new ServerStreamTracer.Factory() {
            @Override
            public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
                return new MessageLease(switchboard.memory().requests(), whose(keys, headers), refusals);
            }
        });
    }

    /** Spring serves v1, and Python's grpcio-reflection knows only this. */
    @Bean
    @SuppressWarnings("deprecation")
    BindableService v1alphaReflection() {
        return ProtoReflectionService.newInstance();
    }

    @Bean
    HealthService grpcHealth(Switchboard switchboard) {
        return new HealthService(switchboard);
    }

    @Bean
    @GlobalServerInterceptor
    ServerInterceptor doorman(Keyring keys, Refusals refusals) {
        return new Doorman(keys, refusals);
    }

    /** A tracer is made before the doorman has seen the call, and leaves turning it away to that. */
    private static Attribution whose(Keyring keys, Metadata headers) {
        try {
            return Attribution.of(keys.identify(headers.get(Keyring.GRPC_HEADER)));
        } catch (SegueException _) {
            return Attribution.NONE;
        }
    }
}
