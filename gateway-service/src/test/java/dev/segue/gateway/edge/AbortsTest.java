package dev.segue.gateway.edge;

import static dev.segue.gateway.testing.Pipelines.assertHoldsNothing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.segue.gateway.testing.FakeMesh;
import dev.segue.gateway.testing.FakeStages;
import dev.segue.gateway.testing.Gate;
import dev.segue.gateway.testing.Http;
import dev.segue.gateway.testing.Pipelines;
import dev.segue.gateway.testing.Requests;
import dev.segue.gateway.turn.ReplyStream;
import dev.segue.gateway.turn.TurnOptions;
import dev.segue.v1.FinishReason;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AbortsTest {
    private static final Map<String, String> KEY = Map.of("SEGUE_API_KEY", "shared");
    private static final String[] AUTHORIZED = {"Authorization", "Bearer shared"};

    @AutoClose
    private static final FakeMesh holder = new FakeMesh(FakeStages.YAML, KEY);

    @Test
    void anAbortReachesThePeerThatHoldsTheRequest() {
        try (FakeMesh asked = peerOfHolder(KEY)) {
            Http http = new Http(asked.httpPort());
            Gate gate = holder.stages.thinker.holdAfter(1);
            ReplyStream reply = holder.pipeline()
                    .start(Requests.everything().setRequestId("far").build(), TurnOptions.STREAMED);
            gate.awaitReached();

            assertThat(http.post("/segue/requests/far/abort", "", AUTHORIZED).at("/aborted"))
                    .isEqualTo("true");

            assertHoldsNothing(holder.switchboard());
            assertThat(Pipelines.rest(reply).getLast().getEnd().getFinishReason())
                    .isEqualTo(FinishReason.FINISH_REASON_ABORT);
            assertThat(http.post("/segue/requests/far/abort", "", AUTHORIZED).at("/aborted"))
                    .isEqualTo("false");
            http.post("/segue/requests/nobody/abort", "", AUTHORIZED).assertRefused(404, "nobody");
        }
    }

    @Test
    void aPeerThatCannotBeAskedIsNotTakenForOneThatHoldsNothing() {
        try (FakeMesh asked = peerOfHolder(Map.of())) {
            new Http(asked.httpPort()).post("/segue/requests/any/abort", "").assertRefused(503, "did not answer");
        }
    }

    private static FakeMesh peerOfHolder(Map<String, String> environment) {
        String peers = "peers: ['127.0.0.1:" + holder.grpcPort() + "'], liveness_timeout";
        return new FakeMesh(FakeStages.YAML.replace("liveness_timeout", peers), environment);
    }
}
