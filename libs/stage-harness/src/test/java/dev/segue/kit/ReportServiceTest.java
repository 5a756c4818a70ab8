package dev.segue.kit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.v1.StageServiceGrpc;
import dev.segue.v1.WatchRequest;
import dev.segue.v1.WatchResponse;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.StatusException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportServiceTest {
    @Test
    void aWatcherThatSkipsBeatsStillHearsOfAChangeOfState() throws InterruptedException, StatusException {
        try (var stage = ScriptedStage.serve(1, 0, Call::next)) {
            ManagedChannel channel = ManagedChannelBuilder.forAddress("127.0.0.1", stage.port())
                    .usePlaintext()
                    .build();
            var skipping = StageServiceGrpc.newBlockingV2Stub(channel).watch();
            skipping.write(WatchRequest.newBuilder().setSkippedBeats(1000).build());
            assertThat(skipping.read().getReport().getStatus().getState()).isEqualTo("ready");

            var steady = StageServiceGrpc.newBlockingV2Stub(channel).watch();
            for (int beat = 0; beat < 9; beat++) {
                assertThat(steady.read()).isNotNull();
            }
            stage.host().drain(Duration.ZERO);

            List<WatchResponse> rest = new ArrayList<>();
            for (WatchResponse beat = skipping.read(); beat != null; beat = skipping.read()) {
                rest.add(beat);
            }
            // Some may have been sent before the request came.
            assertThat(rest).hasSizeLessThan(8);
            assertThat(rest.getLast().getReport().getStatus().getState()).isEqualTo("draining");
            channel.shutdownNow();
        }
    }
}
