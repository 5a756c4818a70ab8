package dev.segue.gateway.testing;

import dev.segue.deployment.Notice;
import dev.segue.gateway.Gateway;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.Switchboard;
import java.util.Map;

/** A whole gateway, with all its edges on loopback ports, over fake stages. */
public final class FakeMesh implements AutoCloseable {
    public final FakeStages stages;
    private final Gateway gateway;
    private final Notice.Ready ports;

    public FakeMesh() {
        this(FakeStages.YAML, Map.of());
    }

    public FakeMesh(String yaml, Map<String, String> environment) {
        this(new FakeStages(yaml, 1), environment);
    }

    public FakeMesh(FakeStages stages, Map<String, String> environment) {
        this.stages = stages;
        gateway = new Gateway(stages.plan(), environment, _ -> {});
        ports = gateway.serve("127.0.0.1", 0, 0);
        Pipelines.awaitStatus(switchboard(), Pipelines::allReady);
    }

    public Switchboard switchboard() {
        return gateway.switchboard();
    }

    public Pipeline pipeline() {
        return switchboard().pipeline(Pipelines.OPERATOR, "");
    }

    public int httpPort() {
        return ports.httpPort();
    }

    public int grpcPort() {
        return ports.grpcPort();
    }

    @Override
    public void close() {
        gateway.close();
        stages.close();
    }
}
