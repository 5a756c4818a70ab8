package dev.segue.gateway.testing;

import dev.segue.gateway.routing.Discovery;
import dev.segue.gateway.routing.Endpoints;
import dev.segue.gateway.routing.Fleet;
import dev.segue.gateway.routing.StageChannels;
import dev.segue.gateway.telemetry.RequestLog;
import dev.segue.gateway.turn.Pipeline;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.gateway.turn.Switchboard;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.gateway.voices.VoiceShelf;
import dev.segue.v1.GenerateRequest;
import dev.segue.v1.LedgerStatus;
import io.grpc.InsecureChannelCredentials;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A pipeline with no edges over fake stages, whose time passes only when the test says so. */
public final class ClockedPipeline implements AutoCloseable {
    public final FakeStages stages;
    public final Fleet fleet;
    public final Switchboard switchboard;
    public final Pipeline pipeline;
    private final AtomicLong nanos = new AtomicLong();

    public ClockedPipeline() {
        this(FakeStages.YAML, 1);
    }

    public ClockedPipeline(String yaml, int replicasEach) {
        this(new FakeStages(yaml, replicasEach));
    }

    public ClockedPipeline(FakeStages stages) {
        this.stages = stages;
        fleet = new Fleet(stages.plan(), new StageChannels(InsecureChannelCredentials.create()), nanos::get);
        switchboard = new Switchboard(
                stages.plan(),
                fleet,
                new VoiceShelf(Map.of()),
                LedgerStatus::getDefaultInstance,
                nanos::get,
                RequestLog::write);
        new Discovery(stages.plan(), fleet, Endpoints.SYSTEM).poll();
        pipeline = switchboard.pipeline(Pipelines.OPERATOR, "");
        Pipelines.awaitStatus(switchboard, Pipelines::allReady);
    }

    public ReplyStream start(GenerateRequest.Builder request) {
        return pipeline.start(request.build(), TurnOptions.STREAMED);
    }

    public long nanos() {
        return nanos.get();
    }

    /** Moves the clock and ticks the pipeline. The fleet is not ticked, so no replica seems silent. */
    public void pass(Duration time) {
        nanos.addAndGet(time.toNanos());
        switchboard.tick();
    }

    @Override
    public void close() {
        fleet.close();
        stages.close();
    }
}
