package dev.segue.gateway.edge.grpc;

import dev.segue.gateway.edge.Aborts;
import dev.segue.gateway.edge.ApiKey;
import dev.segue.gateway.session.Sessions;
import dev.segue.gateway.telemetry.Refusals;
import dev.segue.gateway.turn.Pipeline;
import io.grpc.BindableService;
import io.grpc.Metadata;
import io.grpc.ServerInterceptor;
import io.grpc.ServerStreamTracer;
import io.grpc.netty.NettyServerBuilder;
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
    BindableService gatewayService(Pipeline pipeline, Sessions sessions, Aborts aborts, Refusals refusals) {
        return new GatewayService(pipeline, sessions, aborts, refusals);
    }

    @Bean
    ServerBuilderCustomizer<NettyServerBuilder> messageLeases(Pipeline pipeline, Refusals refusals) {
        return server -> server.addStreamTracerFactory(new ServerStreamTracer.Factory() {
            @Override
            public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
                return new MessageLease(pipeline.memory().requests(), refusals);
            }
        });
    }

    @Bean
    HealthService grpcHealth(Pipeline pipeline) {
        return new HealthService(pipeline);
    }

    @Bean
    @GlobalServerInterceptor
    ServerInterceptor doorman(ApiKey key, Refusals refusals) {
        return new Doorman(key, refusals);
    }
}
