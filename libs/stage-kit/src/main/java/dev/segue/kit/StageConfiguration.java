package dev.segue.kit;

import dev.segue.operations.MeshSecret;
import io.grpc.BindableService;
import io.grpc.ServerInterceptor;
import java.util.concurrent.Executors;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerAutoConfiguration;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerExecutorProvider;
import org.springframework.boot.grpc.server.autoconfigure.GrpcServerServicesAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.grpc.server.GlobalServerInterceptor;

/** A stage's Spring context. It names its few auto-configurations, because searching for them slows every start. */
@SpringBootConfiguration(proxyBeanMethods = false)
@ImportAutoConfiguration({
    SslAutoConfiguration.class,
    GrpcServerAutoConfiguration.class,
    GrpcServerServicesAutoConfiguration.class
})
class StageConfiguration {
    @Bean
    GrpcServerExecutorProvider executor() {
        return Executors::newVirtualThreadPerTaskExecutor;
    }

    @Bean
    @GlobalServerInterceptor
    ServerInterceptor meshSecret() {
        return MeshSecret.from(System.getenv());
    }

    @Bean
    BindableService workService(StageHost host) {
        return host::workService;
    }

    @Bean
    BindableService reportService(StageHost host) {
        return host::reportService;
    }

    @Bean
    BindableService healthService(StageHost host) {
        return host::healthService;
    }
}
