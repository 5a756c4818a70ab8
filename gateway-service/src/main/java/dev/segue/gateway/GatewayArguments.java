package dev.segue.gateway;

import dev.segue.deployment.process.CommandLine;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The gateway's command line. A port of 0 means any free one. */
record GatewayArguments(@Nullable Path config, String host, int httpPort, int grpcPort) {
    static GatewayArguments parse(String[] args) {
        CommandLine line = CommandLine.parse(
                args,
                Set.of("--supervised"),
                Set.of("--config", "--host", "--port", "--grpc-port"),
                "Usage: [--config FILE] [--host HOST] [--port PORT] [--grpc-port PORT] [--supervised]");
        return new GatewayArguments(
                line.text("--config").map(Path::of).orElse(null),
                line.text("--host").orElse("127.0.0.1"),
                line.port("--port", 8080),
                line.port("--grpc-port", 9090));
    }
}
