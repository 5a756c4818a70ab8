package dev.segue.gateway.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.segue.deployment.plan.Plan;
import dev.segue.deployment.planner.Plans;
import dev.segue.proto.StageMethod;
import dev.segue.v1.CallOpen;
import dev.segue.v1.StageServiceGrpc;
import dev.segue.v1.ThinkRequest;
import dev.segue.v1.ThinkResponse;
import dev.segue.v1.ThinkerServiceGrpc;
import dev.segue.v1.WatchRequest;
import dev.segue.v1.WatchResponse;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A large stage whose replicas all freeze after their first heartbeat. */
class HeartbeatsTest {
    private static final int REPLICAS = 4 * Fleet.REPLICAS_PER_SKIPPED_BEAT;

    private final AtomicLong nanos = new AtomicLong();
    private final BlockingQueue<Integer> askedToSkip = new LinkedBlockingQueue<>();
    private final Plan plan =
            Plans.parse("stages: [{stage_id: 0, endpoint: 'a:1', backend: {name: llamacpp.text.v1}}]", Path.of("."));

    @AutoClose
    private final Fleet fleet = new Fleet(plan, new StageChannels(InsecureChannelCredentials.create()), nanos::get);

    @AutoClose("shutdownNow")
    private Server frozen;

    @BeforeEach
    void join() throws IOException {
        frozen = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(new FrozenStage())
                .addService(new FrozenThinker())
                .build()
                .start();
        for (int index = 0; index < REPLICAS; index++) {
            fleet.add(0, index, "127.0.0.1:" + frozen.getPort());
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> ready() == REPLICAS);
        fleet.tick();
    }

    @Test
    void idleReplicasSkipBeatsAndAreGivenThatMuchLonger() throws InterruptedException {
        assertThat(askedToSkip.take()).isEqualTo(4);

        pass(1900);
        assertThat(ready()).isEqualTo(REPLICAS);
        pass(100);
        assertThat(ready()).isZero();
    }

    @Test
    void aReplicaWithACallIsLostOneTimeoutAfterItGotIt() {
        pass(500);
        StageCall<?, ?> call = fleet.pool(0)
                .take(new ReplicaWish("", OptionalInt.empty(), true, Set.of(), _ -> true))
                .open(StageMethod.THINK, CallOpen.getDefaultInstance());
        fleet.tick();
        await().until(() -> askedToSkip.contains(0));

        pass(900);
        assertThat(ready()).isEqualTo(REPLICAS);
        pass(100);
        assertThat(ready()).isEqualTo(REPLICAS - 1);
        assertThatThrownBy(call::next).isInstanceOf(ReplicaLost.class);
    }

    private void pass(int millis) {
        for (int passed = 0; passed < millis; passed += 100) {
            nanos.addAndGet(Duration.ofMillis(100).toNanos());
            fleet.tick();
        }
    }

    private long ready() {
        return fleet.pool(0).replicas().values().stream()
                .filter(replica -> replica.state() == Replica.State.READY)
                .count();
    }

    private static <T> StreamObserver<T> reading(Consumer<T> reader) {
        return new StreamObserver<>() {
            @Override
            public void onNext(T message) {
                reader.accept(message);
            }

            @Override
            public void onError(Throwable error) {}

            @Override
            public void onCompleted() {}
        };
    }

    private final class FrozenStage extends StageServiceGrpc.StageServiceImplBase {
        private final AtomicInteger watches = new AtomicInteger();

        @Override
        public StreamObserver<WatchRequest> watch(StreamObserver<WatchResponse> beats) {
            if (watches.incrementAndGet() <= REPLICAS) {
                WatchResponse.Builder beat = WatchResponse.newBuilder();
                beat.getReportBuilder().getStatusBuilder().setRole("thinker").setState("ready");
                beat.getReportBuilder().getCapacityBuilder().setSlots(1);
                beats.onNext(beat.build());
            }
            return reading(request -> askedToSkip.add(request.getSkippedBeats()));
        }
    }

    private static final class FrozenThinker extends ThinkerServiceGrpc.ThinkerServiceImplBase {
        @Override
        public StreamObserver<ThinkRequest> think(StreamObserver<ThinkResponse> output) {
            return reading(_ -> {});
        }
    }
}
