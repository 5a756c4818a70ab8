package dev.segue.gateway.bench;

import dev.segue.deployment.plan.ModelPair;
import dev.segue.deployment.plan.StagePlan;
import dev.segue.deployment.planner.Plans;
import dev.segue.gateway.testing.FakeStage;
import dev.segue.gateway.testing.FakeTalker;
import dev.segue.gateway.testing.FakeThinker;
import dev.segue.kit.StageContext;
import dev.segue.kit.StageHost;
import io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Fake thinkers and talkers that take a model's time and none of its compute. Each has an address of its own, as a pod has. */
final class StandIns {
    private static final String YAML = """
            gateway: {liveness_timeout: 5, max_sessions: 100000, history_tokens: 200}
            stages:
              - {stage_id: 2, endpoint: %s, backend: {name: llamacpp.text.v1, model: fake/vlm, max_num_seqs: 64}}
              - {stage_id: 3, endpoint: %s, backend: {name: onnx.piper.v1, voices: [en_US-first-medium], max_num_seqs: 64}}
            """;

    /** 20 tokens a second, and speech four times as fast as it is heard. */
    private static final Duration PER_TOKEN = Duration.ofMillis(50);

    private static final Duration PER_WINDOW = Duration.ofMillis(40);

    private StandIns() {}

    /** Serves until the process ends, and returns a deploy.yaml that names them. */
    static String serve(int replicas) throws IOException {
        List<StagePlan> stages =
                Plans.parse(YAML.formatted("'a:1'", "'b:1'"), Path.of(".")).stages();
        return YAML.formatted(
                serve(stages.getFirst(), new FakeThinker().taking(PER_TOKEN), replicas / 2),
                serve(stages.getLast(), new FakeTalker().taking(PER_WINDOW), replicas / 2));
    }

    private static List<String> serve(StagePlan plan, FakeStage<?, ?> stage, int replicas) throws IOException {
        List<String> endpoints = new ArrayList<>();
        for (int i = 0; i < replicas; i++) {
            String host = "127.%d.%d.%d".formatted(plan.stageId(), i / 250, 1 + i % 250);
            int port = NettyServerBuilder.forAddress(new InetSocketAddress(host, 0))
                    .addServices(new StageHost(StageContext.of(plan), 1, ModelPair.NONE, stage).services())
                    .directExecutor()
                    .permitKeepAliveTime(10, TimeUnit.SECONDS)
                    .build()
                    .start()
                    .getPort();
            endpoints.add("'" + host + ":" + port + "'");
        }
        return endpoints;
    }
}
